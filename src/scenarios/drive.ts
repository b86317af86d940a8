/** spx performing the tests of the stored run. Each result is on disk before the next test starts. */
import type { Project } from '../project/project';
import { judge } from './judge/judge';
import { createPerformer, type Performer, type PerformOptions } from './perform/performer';
import { resultsOf, type TestResult } from './progress';
import { asDriver } from './state/driver';
import { isFinished, isInProgress, type RunState } from './state/model';
import { readState, requireState } from './state/read';
import { begin, currentTest, finish, requeue, suiteChanged } from './state/transitions';
import { withStateLock, writeState } from './state/write';
import { loadSuite } from './suite/load';
import type { Scenario, Suite } from './suite/model';

export interface DriveOptions extends PerformOptions {
  /** Stops before the first test that it declines. */
  accepts?: ((test: Scenario, performed: number) => boolean) | undefined;
  onResult?: ((result: TestResult) => void) | undefined;
}

export function unfinishedTests(state: RunState, suite: Suite): Scenario[] {
  const ids = new Set(state.tests.filter((entry) => !isFinished(entry)).map(({ id }) => id));
  return suite.tests.filter(({ id }) => ids.has(id));
}

/** Performs the `run` and `mcp` tests that come next, at most `limit` of them. */
export async function performScripted(
  project: Project,
  limit: number,
  signal: AbortSignal | undefined,
): Promise<TestResult[]> {
  const { root } = project;
  const suite = await loadSuite(root, requireState(root).test_file);
  const results: TestResult[] = [];
  await asDriver(root, async () =>
    drive(root, suite, await createPerformer(project, suite, [], { signal }), {
      accepts: ({ task }, performed) => task.kind !== 'action' && performed < limit,
      onResult: (result) => results.push(result),
    }),
  );
  return results;
}

/** Goes on until the run ends, is paused or aborted, or meets a test that is declined. Call it as the driver. */
export async function drive(
  root: string,
  suite: Suite,
  performer: Performer,
  options: DriveOptions,
): Promise<void> {
  try {
    for (let performed = 0; ; performed++) {
      const { digest } = await loadSuite(root, suite.file);
      const turn = ifStill(
        root,
        ({ mode }) => mode === 'running',
        (state) => {
          const test = currentTest(state, suite);
          if (digest !== suite.digest || state.suite_digest !== digest) throw suiteChanged(suite.file);
          if (!test || options.accepts?.(test, performed) === false) return undefined;
          begin(state, test);
          return { test, state };
        },
      );
      if (!turn) return;
      for (const result of await performTurn(root, suite, performer, turn.test, turn.state))
        options.onResult?.(result);
    }
  } finally {
    await performer.close();
  }
}

async function performTurn(
  root: string,
  suite: Suite,
  performer: Performer,
  test: Scenario,
  begun: RunState,
): Promise<TestResult[]> {
  const startedMs = begun.tests[begun.current_index]?.started_ms;
  // After an abort, a reset or a new init, the answer belongs to no run.
  const isSameTurn = (state: RunState): boolean =>
    isInProgress(state) && state.tests[state.current_index]?.started_ms === startedMs;
  const answer = await performer.perform(test, begun).catch((error: unknown) => {
    ifStill(root, isSameTurn, requeue);
    throw error;
  });
  const verdict = judge(test, answer, begun.variables);
  const results = ifStill(root, isSameTurn, (state) => {
    state.conversation = answer.conversation ?? state.conversation;
    return resultsOf(state, finish(state, suite, test, verdict));
  });
  return results ?? [];
}

/** Changes the stored run, unless it is gone or no longer meets the condition. */
function ifStill<T>(
  root: string,
  holds: (state: RunState) => boolean,
  change: (state: RunState) => T,
): T | undefined {
  return withStateLock(root, () => {
    const state = readState(root);
    if (!state || !holds(state)) return undefined;
    const result = change(state);
    writeState(root, state);
    return result;
  });
}

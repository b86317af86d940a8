/** spx performing the tests of the stored run. Each result is on disk before the next test starts. */
import { resolve } from 'node:path';
import type { Project } from '../project/project';
import { judge, type Verdict } from './judge/judge';
import { createPerformer, type Performer, type PerformOptions } from './perform/performer';
import { resultsOf, type TestResult } from './progress';
import { stampOf } from '../project/stamp';
import { asDriver } from './state/driver';
import { isFinished, type Conversation, isInProgress, type RunState, type TestEntry } from './state/model';
import { requireState } from './state/read';
import { begin, currentTest, finish, requeue, suiteChanged } from './state/transitions';
import { stateEditor } from './state/write';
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

interface Turn {
  test: Scenario;
  startedMs: number | undefined;
}

interface AnsweredTurn extends Turn {
  verdict: Verdict;
  conversation: Conversation | undefined;
}

/** Goes on until the run ends, is paused or aborted, or meets a test that is declined. Call it as the driver. */
export async function drive(
  root: string,
  suite: Suite,
  performer: Performer,
  options: DriveOptions,
): Promise<void> {
  const edit = stateEditor(root, suite);
  const isSuiteIntact = suiteWatcher(root, suite);
  let answered: AnsweredTurn | undefined;
  try {
    for (let performed = 0; ; performed++) {
      const isIntact = await isSuiteIntact();
      // One write records a test and begins the next.
      const step = edit((state) => {
        if (answered && !isCurrent(state, answered)) return { state, results: [] };
        const results = resultsOf(state, answered ? settle(state, suite, answered) : []);
        if (state.mode !== 'running') return { state, results };
        if (!isIntact || state.suite_digest !== suite.digest) return { state, results, hasChanged: true };
        const test = currentTest(state, suite);
        if (!test || options.accepts?.(test, performed) === false) return { state, results };
        return { state, results, turn: { test, startedMs: begin(state, test).started_ms } };
      });
      for (const result of step?.results ?? []) options.onResult?.(result);
      if (step?.hasChanged) throw suiteChanged(suite.file);
      if (!step?.turn) return;

      const { state, turn } = step;
      const answer = await performer.perform(turn.test, state).catch((error: unknown) => {
        edit((stored) => isCurrent(stored, turn) && requeue(stored));
        throw error;
      });
      answered = {
        ...turn,
        verdict: judge(turn.test, answer, state.variables),
        conversation: answer.conversation,
      };
    }
  } finally {
    await performer.close();
  }
}

/** Gives a function that tells whether the file still holds this suite. It reads it only after a write. */
function suiteWatcher(root: string, { file, digest }: Suite): () => Promise<boolean> {
  let checked: string | undefined;
  return async () => {
    const stamp = stampOf(resolve(root, file));
    if (stamp === checked) return true;
    checked = stamp;
    // A suite that no longer loads has changed too, and the last result must be recorded all the same.
    return (await loadSuite(root, file).catch(() => undefined))?.digest === digest;
  };
}

/** After an abort, a reset or a new `init`, a turn belongs to no run. */
function isCurrent(state: RunState, { startedMs }: Turn): boolean {
  return isInProgress(state) && state.tests[state.current_index]?.started_ms === startedMs;
}

function settle(state: RunState, suite: Suite, turn: AnsweredTurn): TestEntry[] {
  state.conversation = turn.conversation ?? state.conversation;
  return finish(state, suite, turn.test, turn.verdict);
}

/** Reading a run. Nothing here changes a file. */
import type { Project } from '../project/project';
import { maskVariables } from './judge/secrets';
import type { Variables } from './judge/variables';
import { type Progress, progressOf, resultsOf, type TestResult } from './progress';
import { isInProgress, type RunState } from './state/model';
import { STATE_FILE } from './state/path';
import { FOREIGN_STATE, inspectState, readState, requireState } from './state/read';
import { loadSuite } from './suite/load';
import type { Suite } from './suite/model';

export interface ScenarioStatus extends Progress {
  /** No test has failed so far. */
  ok: boolean;
  failed: TestResult[];
  /** The suite is no longer what the run started with. */
  suite_changed: boolean;
  notes: string[];
}

export interface ReportedTest extends TestResult {
  description?: string | undefined;
  category?: string | undefined;
}

export interface ScenarioReport extends Progress {
  /** The run is complete and no test failed. */
  ok: boolean;
  started_at: string;
  tests: ReportedTest[];
  /** With secrets masked. */
  variables: Variables;
  suite_changed: boolean;
}

/** Results stay readable when their suite has been broken or removed. */
async function suiteIfUsable(root: string, state: RunState): Promise<Suite | undefined> {
  return loadSuite(root, state.test_file).catch(() => undefined);
}

function hasChanged({ suite_digest: digest }: RunState, suite: Suite | undefined): boolean {
  return digest !== undefined && digest !== suite?.digest;
}

export async function scenarioStatus({ root }: Project): Promise<ScenarioStatus> {
  const stored = inspectState(root);
  const state =
    stored.kind === 'run' ? stored.state : stored.kind === 'damaged' ? readState(root) : undefined;
  if (!state) {
    const notes =
      stored.kind === 'foreign' ? [`${STATE_FILE} ${FOREIGN_STATE}. A new run keeps it as a backup.`] : [];
    return { ok: true, ...progressOf(undefined), failed: [], suite_changed: false, notes };
  }
  const failed = resultsOf(
    state,
    state.tests.filter(({ status }) => status === 'failed'),
  );
  const changed = hasChanged(state, await suiteIfUsable(root, state));
  const notes = changed
    ? [`${state.test_file} has changed since this run ${isInProgress(state) ? 'started' : 'ended'}.`]
    : [];
  return { ok: failed.length === 0, ...progressOf(state), failed, suite_changed: changed, notes };
}

/** The captured values as they are, secrets included. */
export function scenarioVariables({ root }: Project): { ok: true; variables: Variables } {
  return { ok: true, variables: { ...readState(root)?.variables } };
}

export async function scenarioReport({ root }: Project): Promise<ScenarioReport> {
  const state = requireState(root);
  const suite = await suiteIfUsable(root, state);
  const written = new Map(suite?.tests.map((test) => [test.id, test]));
  return {
    ok: state.mode === 'completed' && state.summary.pending + state.summary.failed === 0,
    ...progressOf(state),
    started_at: state.started_at,
    tests: resultsOf(state, state.tests).map((result) => {
      const { description, category } = written.get(result.id) ?? {};
      return { ...result, description, category };
    }),
    variables: maskVariables(state.variables),
    suite_changed: hasChanged(state, suite),
  };
}

import { SpxError } from '../project/errors';
import type { Project } from '../project/project';
import { type Progress, progressOf } from './progress';
import { isInProgress, type RunState } from './state/model';
import { requireState } from './state/read';
import { adoptSuite, requeue, suiteChanged } from './state/transitions';
import { changeState } from './state/write';
import { loadSuite } from './suite/load';
import { selectTests } from './suite/select';

export interface ControlResult extends Progress {
  ok: true;
  notes: string[];
}

export function requireInProgress(state: RunState): void {
  if (isInProgress(state)) return;
  throw new SpxError(
    'SPX_NO_RUN',
    `the test run ${state.mode === 'completed' ? 'is complete' : 'was aborted'}`,
    {
      hint: 'See its results: spx scenario report\nOr start another: spx scenario init',
    },
  );
}

function control(root: string, change: (state: RunState) => string[] | void): ControlResult {
  return changeState(root, (state) => {
    requireInProgress(state);
    const notes = change(state) ?? [];
    return { ok: true, ...progressOf(state), notes };
  });
}

/** Holds the run until `resume`. A `run-all` stops once it has recorded its current test. */
export function pauseScenarios({ root }: Project): ControlResult {
  return control(root, (state) => {
    state.mode = 'paused';
  });
}

/** Ends the run. Its results stay, for `report`. */
export function abortScenarios({ root }: Project): ControlResult {
  return control(root, (state) => {
    requeue(state);
    state.mode = 'idle';
  });
}

/** Takes back a test that was handed out and never reached the agent. */
export function requeueScenario({ root }: Project): ControlResult {
  return control(root, requeue);
}

/** Goes on after a pause, an interruption or an edit of the suite. */
export async function resumeScenarios({ root }: Project): Promise<ControlResult> {
  const seen = requireState(root);
  if (seen.mode === 'completed') return { ok: true, ...progressOf(seen), notes: [] };
  requireInProgress(seen);
  const suite = await loadSuite(root, seen.test_file);
  const tests = await selectTests(suite, seen.filters);
  return control(root, (state) => {
    if (state.test_file !== seen.test_file || state.started_at !== seen.started_at)
      throw suiteChanged(state.test_file);
    state.mode = 'running';
    if (state.suite_digest === suite.digest) return [];
    const wasEdited = state.suite_digest !== undefined;
    const redone = adoptSuite(state, suite, tests);
    const effect = redone.length > 0 ? `These run again: ${redone.join(', ')}.` : 'The results so far stand.';
    return wasEdited ? [`${suite.file} has changed. ${effect}`] : [];
  });
}

import type { Project } from '../project/project';
import { serversOf } from './perform/performer';
import { type Progress, progressOf } from './progress';
import { prepareStateFolder } from './state/housekeeping';
import { isInProgress, type RunState, summarise } from './state/model';
import { inspectState, unusableState } from './state/read';
import { newRun } from './state/transitions';
import { withStateLock, writeState } from './state/write';
import { findSuite, type SuiteChoice } from './suite/find';
import { loadSuite } from './suite/load';
import type { Filters, Suite } from './suite/model';
import { givenFilters, selectTests } from './suite/select';

export interface InitOptions extends SuiteChoice, Filters {
  /** Start again even if a run is in progress. */
  reset?: boolean | undefined;
}

export interface InitResult extends Progress {
  /** `false` if a run is in progress. Nothing was changed then, and the progress is that run's. */
  ok: boolean;
  notes: string[];
}

/** Starts a run with every test pending. */
export async function initScenarios(project: Project, options: InitOptions = {}): Promise<InitResult> {
  const stored = inspectState(project.root);
  const previous = stored.kind === 'run' ? stored.state : undefined;
  if (isInProgress(previous) && !options.reset) return { ok: false, ...progressOf(previous), notes: [] };
  return startRun(project.root, (await planRun(project, options, previous)).state, options.reset);
}

/** Checks the suite and the filters, and gives the state that a run of them starts in. */
export async function planRun(
  project: Project,
  options: InitOptions,
  previous: RunState | undefined,
): Promise<{ suite: Suite; state: RunState }> {
  // Starting again means the same suite, unless another is named.
  const isRestart = options.suite === undefined && isInProgress(previous);
  const file = isRestart && previous ? previous.test_file : findSuite(project, options, previous?.test_file);
  const suite = await loadSuite(project.root, file);
  const filters = givenFilters(options);
  const tests = await selectTests(suite, filters);
  await serversOf(project, suite, tests);
  return { suite, state: newRun(suite, tests, filters) };
}

export function startRun(root: string, state: RunState, reset: boolean = false): InitResult {
  return withStateLock(root, () => {
    const stored = inspectState(root);
    if (!reset && stored.kind === 'damaged') throw unusableState(stored.kind);
    if (!reset && stored.kind === 'run' && isInProgress(stored.state)) {
      return { ok: false, ...progressOf(stored.state), notes: [] };
    }
    const notes = prepareStateFolder(root, stored);
    writeState(root, state);
    return { ok: true, ...progressOf(state), notes };
  });
}

/** Clears the run with its results and variables. */
export function resetScenarios({ root }: Project): InitResult {
  return withStateLock(root, () => {
    const stored = inspectState(root);
    if (stored.kind === 'none') return { ok: true, ...progressOf(undefined), notes: [] };
    const notes = prepareStateFolder(root, stored);
    writeState(root, {
      mode: 'idle',
      test_file: null,
      format: null,
      current_index: 0,
      tests: [],
      variables: {},
      summary: summarise([]),
      started_at: null,
    });
    return { ok: true, ...progressOf(undefined), notes };
  });
}

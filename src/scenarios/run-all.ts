import { SpxError } from '../project/errors';
import type { Project } from '../project/project';
import { resumeScenarios } from './control';
import { drive, unfinishedTests } from './drive';
import { type InitOptions, planRun, startRun } from './init';
import { createPerformer, type PerformOptions } from './perform/performer';
import type { Progress, TestResult } from './progress';
import { type ScenarioReport, scenarioReport } from './results';
import { asDriver } from './state/driver';
import { isInProgress, type RunState } from './state/model';
import { inspectState } from './state/read';
import { suiteChanged } from './state/transitions';
import { findSuite } from './suite/find';
import { loadSuite } from './suite/load';
import type { Suite } from './suite/model';
import { givenFilters } from './suite/select';

export interface RunAllOptions extends InitOptions, PerformOptions {
  /** Called before the first test, with where the run stands. */
  onStart?: ((start: Progress & { notes: string[] }) => void) | undefined;
  onResult?: ((result: TestResult) => void) | undefined;
}

export interface RunAllResult extends ScenarioReport {
  notes: string[];
}

/** Performs what is left of the run in progress. If there is none it starts one: old results are never reported again. */
export async function runAllScenarios(project: Project, options: RunAllOptions = {}): Promise<RunAllResult> {
  const { root } = project;
  return asDriver(root, async () => {
    const stored = inspectState(root);
    const previous = stored.kind === 'run' ? stored.state : undefined;
    const continued = isInProgress(previous) && !options.reset ? previous : undefined;
    const { suite, state } = continued
      ? { suite: await suiteToContinue(project, continued, options), state: continued }
      : await planRun(project, options, previous);
    const performer = await createPerformer(project, suite, unfinishedTests(state, suite), options);
    const start = continued ? await resumeScenarios(project) : startRun(root, state, options.reset);
    if (!start.ok) throw otherRun(start.test_file);
    options.onStart?.(start);
    await drive(root, suite, performer, options);
    return { ...(await scenarioReport(project)), notes: start.notes };
  });
}

async function suiteToContinue(project: Project, state: RunState, options: RunAllOptions): Promise<Suite> {
  const filters = givenFilters(options);
  const isOtherSuite = options.suite !== undefined && findSuite(project, options) !== state.test_file;
  const isOtherChoice =
    (filters ?? options.suite) && JSON.stringify(filters) !== JSON.stringify(state.filters);
  if (isOtherSuite || isOtherChoice) throw otherRun(state.test_file);
  const suite = await loadSuite(project.root, state.test_file);
  if ((state.suite_digest ?? suite.digest) !== suite.digest) throw suiteChanged(suite.file);
  return suite;
}

function otherRun(file: string | undefined): SpxError {
  return new SpxError('SPX_RUN_BUSY', `a run of other tests is in progress (${file})`, {
    hint: 'Finish it: spx scenario run-all\nOr discard it by adding --reset.',
  });
}

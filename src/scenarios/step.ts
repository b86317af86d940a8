/** A run one test at a time: `next` hands a test out, and `validate` or `skip` settles it. */
import { SpxError } from '../project/errors';
import type { Project } from '../project/project';
import { requireInProgress, resumeScenarios } from './control';
import { judge } from './judge/judge';
import type { ToolCall } from './judge/tools';
import { missingVariables, promptFor } from './judge/variables';
import { type Progress, progressOf, resultsOf, type TestResult } from './progress';
import { refuseIfDriven } from './state/driver';
import type { RunState, TestEntry } from './state/model';
import { requireState } from './state/read';
import { begin, currentTest, finish, suiteChanged } from './state/transitions';
import { changeState } from './state/write';
import { loadSuite } from './suite/load';
import type { Scenario, Suite } from './suite/model';

/** A test as an agent or a person gets it. */
export interface Handout {
  id: string;
  description?: string | undefined;
  category?: string | undefined;
  /** The setup and the action, with variables filled in. */
  action: string;
  /** Variables that it needs and no test saved. They stay literal, and the test will fail. */
  missing: string[];
}

export interface StepResult extends Progress {
  /** `false` if a test failed in this step. */
  ok: boolean;
  /** The tests that this step settled, including those that it skipped for a prerequisite. */
  results: TestResult[];
  /** The test to perform now. Only `next` gives one. */
  test?: Handout | undefined;
}

export interface NextOptions {
  /** Perform every `run` and `mcp` test up to the next `action`, and hand that out. Default: just one test. */
  untilAction?: boolean | undefined;
  /** Called only if a process has to be started. */
  interruption?: (() => AbortSignal) | undefined;
}

/** Hands out the current `action` test, again if it is out already. A `run` or `mcp` test is performed instead. */
export async function nextScenario(project: Project, options: NextOptions = {}): Promise<StepResult> {
  const seen = requireState(project.root);
  if (seen.mode === 'completed') return stepResult(seen, []);
  const step = await takeTurn(project, seen, (state, test) => {
    if (test.task.kind !== 'action') return undefined;
    begin(state, test);
    const { id, description, category } = test;
    const [action, missing] = [promptFor(test, state.variables), missingVariables(test, state.variables)];
    return { ...stepResult(state, []), test: { id, description, category, action, missing } };
  });
  if (step) return step;

  const { performScripted } = await import('./drive');
  const results = await performScripted(
    project,
    options.untilAction ? Infinity : 1,
    options.interruption?.(),
  );
  const state = requireState(project.root);
  const after =
    options.untilAction && state.mode === 'running'
      ? await nextScenario(project, options)
      : stepResult(state, []);
  results.push(...after.results);
  return { ...after, ok: noneFailed(results), results };
}

export interface ValidateOptions {
  response: string;
  /** The calls that were observed while the test ran. Without them, `tool_called` and `tool_output` fail. */
  toolCalls?: ToolCall[] | undefined;
  /** The test that the response answers. It is an error if another has its turn. */
  id?: string | undefined;
}

/** Judges a response to the current test, records the result and moves on. */
export async function validateScenario(project: Project, options: ValidateOptions): Promise<StepResult> {
  const { response: text, toolCalls, id } = options;
  return takeTurn(project, requireState(project.root), (state, test, suite) => {
    if (id !== undefined && id !== test.id) {
      throw new SpxError('SPX_WRONG_TEST', `the current test is ${test.id}, not ${id}`, {
        hint: 'See it: spx scenario next',
      });
    }
    if (test.task.kind !== 'action') {
      throw new SpxError(
        'SPX_WRONG_TEST',
        `spx performs the ${test.task.kind} test ${test.id} itself, and takes no response for it`,
        {
          hint: 'Perform it: spx scenario next',
        },
      );
    }
    return stepResult(state, finish(state, suite, test, judge(test, { text, toolCalls }, state.variables)));
  });
}

/** Skips the current test, and with it the tests that depend on it. */
export async function skipScenario(
  project: Project,
  { reason }: { reason?: string | undefined } = {},
): Promise<StepResult> {
  return takeTurn(project, requireState(project.root), (state, test, suite) =>
    stepResult(state, finish(state, suite, test, { skipped: reason })),
  );
}

async function takeTurn<T>(
  project: Project,
  seen: RunState,
  act: (state: RunState, test: Scenario, suite: Suite) => T,
): Promise<T> {
  const { root } = project;
  requireRunning(seen);
  // A state file with just the documented fields does not say which version of the suite it belongs to.
  if (seen.suite_digest === undefined) await resumeScenarios(project);
  const suite = await loadSuite(root, seen.test_file);
  return changeState(root, (state) => {
    refuseIfDriven(root);
    return act(state, requireTurn(state, suite), suite);
  });
}

function requireRunning(state: RunState): void {
  requireInProgress(state);
  if (state.mode === 'paused') {
    throw new SpxError('SPX_PAUSED', 'the test run is paused', {
      hint: 'Go on with it: spx scenario resume',
    });
  }
}

function requireTurn(state: RunState, suite: Suite): Scenario {
  requireRunning(state);
  const test = state.suite_digest === suite.digest && currentTest(state, suite);
  if (!test) throw suiteChanged(state.test_file);
  return test;
}

function noneFailed(results: TestResult[]): boolean {
  return results.every(({ status }) => status !== 'failed');
}

function stepResult(state: RunState, settled: TestEntry[]): StepResult {
  return { ok: noneFailed(settled), ...progressOf(state), results: resultsOf(state, settled) };
}

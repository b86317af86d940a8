import { SpxError } from '../project/errors';
import type { Project } from '../project/project';
import { judge } from './judge/judge';
import { createPerformer, type PerformOptions } from './perform/performer';
import { resultsOf, type TestResult } from './progress';
import { inspectState } from './state/read';
import { begin, currentTest, finish, newRun } from './state/transitions';
import { findSuite, type SuiteChoice } from './suite/find';
import { readSuiteSource } from './suite/load';
import type { Suite } from './suite/model';
import { suggestAmong, withPrerequisites } from './suite/order';
import { parseSuite } from './suite/parse';

export interface RunOneOptions extends SuiteChoice, PerformOptions {
  id: string;
}

export interface RunOneResult {
  ok: boolean;
  status: 'passed' | 'failed';
  /** Why it failed: its own reasons, or those of the prerequisite that did not pass. */
  reason?: string | undefined;
  /** Relative to the root. */
  suite: string;
  /** The test, after its prerequisites. */
  tests: TestResult[];
}

let lastParsed: { source: string; suite: Suite } | undefined;

/** A feature's evidence must not rest on the index under `.spx/`, yet many features can share one parse. */
function parsedSuite(root: string, file: string): Suite {
  const source = readSuiteSource(root, file);
  if (lastParsed?.source !== source || lastParsed.suite.file !== file)
    lastParsed = { source, suite: parseSuite(source, file).suite };
  return lastParsed.suite;
}

/**
 * Performs one test and its prerequisites now, apart from any stored run, whose results it neither uses
 * nor changes. An `action` goes to the agent that `run-all` would use: with none, it throws `SPX_NO_AGENT`.
 */
export async function runScenario(project: Project, options: RunOneOptions): Promise<RunOneResult> {
  const stored = inspectState(project.root);
  const file = findSuite(project, options, stored.kind === 'run' ? stored.state.test_file : undefined);
  const suite = parsedSuite(project.root, file);
  const tests = withPrerequisites(suite.tests, ({ id }) => id === options.id);
  const wanted = tests.at(-1);
  if (!wanted) {
    const hint = suggestAmong(
      options.id,
      suite.tests.map(({ id }) => id),
    );
    throw new SpxError('SPX_NO_TESTS', `has no test "${options.id}"`, { file, hint });
  }
  if (wanted.task.kind === 'action' && wanted.expect.length === 0) {
    const reason = `${wanted.id} expects nothing, so any reply would pass it`;
    return { ok: false, status: 'failed', reason, suite: file, tests: [] };
  }

  const state = newRun(suite, tests);
  const performer = await createPerformer(project, suite, tests, options);
  try {
    for (let test = currentTest(state, suite); test; test = currentTest(state, suite)) {
      begin(state, test);
      const answer = await performer.perform(test, state);
      state.conversation = answer.conversation ?? state.conversation;
      finish(state, suite, test, judge(test, answer, state.variables));
    }
  } finally {
    await performer.close();
  }
  const results = resultsOf(state, state.tests);
  const failed = results.find(({ status }) => status !== 'passed');
  if (!failed) return { ok: true, status: 'passed', suite: file, tests: results };
  const reason =
    failed.id === wanted.id ? failed.error : `its prerequisite ${failed.id} failed: ${failed.error}`;
  return { ok: false, status: 'failed', reason, suite: file, tests: results };
}

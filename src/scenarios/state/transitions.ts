/** How a run moves. These functions edit the state that they are given, and touch nothing else. */
import { SpxError } from '../../project/errors';
import { timestamp } from '../../project/time';
import type { Verdict } from '../judge/judge';
import { createVariables, setVariable } from '../judge/variables';
import { type Filters, type Scenario, type Suite, testsById } from '../suite/model';
import { isFinished, recount, type RunState, summarise, type TestEntry } from './model';

export function newRun(suite: Suite, tests: Scenario[], filters?: Filters): RunState {
  const entries = tests.map(({ id }): TestEntry => ({ id, status: 'pending' }));
  return {
    mode: 'running',
    test_file: suite.file,
    format: /\.json$/i.test(suite.file) ? 'json' : 'yaml',
    current_index: 0,
    tests: entries,
    variables: createVariables(),
    summary: summarise(entries),
    started_at: timestamp(),
    suite_digest: suite.digest,
    filters,
  };
}

export function suiteChanged(file: string): SpxError {
  return new SpxError('SPX_SUITE_CHANGED', 'the suite has changed since this run started', {
    file,
    hint: 'Go on with the edited suite: spx scenario resume\nOr start again: spx scenario init --reset',
  });
}

/** The test whose turn it is, or `undefined` at the end. */
export function currentTest(state: RunState, suite: Suite): Scenario | undefined {
  const entry = state.tests[state.current_index];
  const test = entry && testsById(suite).get(entry.id);
  if (entry && !test) throw suiteChanged(suite.file);
  return test;
}

export function begin(state: RunState, { id }: Scenario): TestEntry {
  const entry: TestEntry = { id, status: 'running', started_at: timestamp(), started_ms: Date.now() };
  state.tests[state.current_index] = entry;
  return entry;
}

/** Puts the running test, if there is one, back to pending. */
export function requeue(state: RunState): void {
  const entry = state.tests[state.current_index];
  if (entry?.status === 'running') state.tests[state.current_index] = { id: entry.id, status: 'pending' };
}

export type Outcome = Verdict | { skipped: string | undefined };

/** Records the current test's outcome, and skips the tests after it that now cannot run. Gives all those entries. */
export function finish(state: RunState, suite: Suite, test: Scenario, outcome: Outcome): TestEntry[] {
  const entries = [record(state, test, outcome)];
  for (let next = currentTest(state, suite); next; next = currentTest(state, suite)) {
    const reason = blockedReason(state, next);
    if (!reason) break;
    entries.push(record(state, next, { skipped: reason }));
  }
  return entries;
}

function blockedReason(state: RunState, test: Scenario): string | undefined {
  for (const id of test.dependsOn) {
    const status = state.tests.find((entry) => entry.id === id)?.status;
    if (status !== 'passed')
      return `its prerequisite ${id} ${status === 'failed' ? 'failed' : 'was skipped'}`;
  }
  return undefined;
}

function record(state: RunState, test: Scenario, outcome: Outcome): TestEntry {
  const { started_at = timestamp(), started_ms = Date.now() } = state.tests[state.current_index] ?? {};
  const verdict = 'skipped' in outcome ? undefined : outcome;
  const entry: TestEntry = {
    id: test.id,
    status: !verdict ? 'skipped' : verdict.failures.length > 0 ? 'failed' : 'passed',
    started_at,
    completed_at: timestamp(),
    duration_ms: Math.max(0, Date.now() - started_ms),
    error: 'skipped' in outcome ? outcome.skipped : outcome.failures.join('\n') || undefined,
    response: verdict?.response || undefined,
    digest: test.digest,
  };
  if (test.saveAs !== undefined) {
    // An earlier value under the same name must not stand in for the one that this test owed.
    setVariable(state.variables, test.saveAs, entry.status === 'passed' ? verdict?.captured : undefined);
  }
  state.tests[state.current_index] = entry;
  recount(state);
  return entry;
}

/**
 * Moves a run onto an edited suite. A result stays if its test is unchanged and so is all that it rests on:
 * its prerequisites and the tests that save its variables. Gives the ids of results that had to go.
 */
export function adoptSuite(state: RunState, suite: Suite, tests: Scenario[]): string[] {
  const before = new Map(state.tests.filter(isFinished).map((entry) => [entry.id, entry]));
  const redone = new Set<string>();
  const unsaved = new Set<string | undefined>();
  state.tests = tests.map((test): TestEntry => {
    const entry = before.get(test.id);
    const holds =
      entry &&
      (entry.digest ?? test.digest) === test.digest &&
      !test.dependsOn.some((id) => redone.has(id)) &&
      !test.uses.some((name) => unsaved.has(name));
    if (holds) return entry;
    redone.add(test.id);
    unsaved.add(test.saveAs);
    return { id: test.id, status: 'pending' };
  });
  if (state.suite_digest !== undefined) {
    const kept = new Set(tests.filter(({ id }) => !redone.has(id)).map(({ saveAs }) => saveAs));
    for (const name of Object.keys(state.variables))
      if (!kept.has(name)) setVariable(state.variables, name, undefined);
  }
  state.suite_digest = suite.digest;
  const first = currentTest(recount(state), suite);
  const reason = first && blockedReason(state, first);
  if (first && reason) finish(state, suite, first, { skipped: reason });
  return [...redone].filter((id) => before.has(id));
}

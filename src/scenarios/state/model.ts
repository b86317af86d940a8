import type { Variables } from '../judge/variables';
import type { Filters } from '../suite/model';

export const MODES = ['idle', 'running', 'paused', 'completed'] as const;
export const STATUSES = ['pending', 'running', 'passed', 'failed', 'skipped'] as const;

export type Mode = (typeof MODES)[number];
export type Status = (typeof STATUSES)[number];

export interface TestEntry {
  id: string;
  status: Status;
  started_at?: string | undefined;
  completed_at?: string | undefined;
  duration_ms?: number | undefined;
  /** Why it failed or was skipped. */
  error?: string | undefined;
  response?: string | undefined;
  /** Only while it runs: `started_at` is too coarse for a duration. */
  started_ms?: number | undefined;
  /** Of the test as it was judged. A result outlives an edit of the suite only if this does. */
  digest?: string | undefined;
}

export interface Summary {
  total: number;
  passed: number;
  failed: number;
  skipped: number;
  /** Includes the test that is running. */
  pending: number;
}

export interface Conversation {
  agent: string;
  id: string;
}

/** The state file. */
export interface RunState {
  mode: Mode;
  test_file: string;
  format: 'yaml' | 'json';
  /** The first test that has no result, or the number of tests once all have one. */
  current_index: number;
  tests: TestEntry[];
  variables: Variables;
  summary: Summary;
  started_at: string;
  suite_digest?: string | undefined;
  filters?: Filters | undefined;
  /** Lets a resumed `run-all` go on in the same conversation. */
  conversation?: Conversation | undefined;
  /** Only in the file of a large run under way: what vouches for the steps in the journal. */
  journal_key?: string | undefined;
}

export function isFinished({ status }: TestEntry): boolean {
  return status !== 'pending' && status !== 'running';
}

export function isInProgress(state: { mode: Mode } | undefined): boolean {
  return state?.mode === 'running' || state?.mode === 'paused';
}

export function summarise(tests: readonly TestEntry[]): Summary {
  const summary = { total: tests.length, passed: 0, failed: 0, skipped: 0, pending: 0 };
  for (const { status } of tests) summary[status === 'running' ? 'pending' : status]++;
  return summary;
}

/** Brings the fields that follow from `tests` into line with it. */
export function recount(state: RunState): RunState {
  const index = state.tests.findIndex((entry) => !isFinished(entry));
  state.current_index = index === -1 ? state.tests.length : index;
  state.summary = summarise(state.tests);
  // Without a digest, nothing says that `tests` lists the whole suite.
  if (index === -1 && isInProgress(state) && state.suite_digest !== undefined) state.mode = 'completed';
  return state;
}

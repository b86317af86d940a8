import { maskerFor } from './judge/secrets';
import {
  type Mode,
  type RunState,
  type Status,
  type Summary,
  summarise,
  type TestEntry,
} from './state/model';

/** Where a run stands. Every operation's result includes it. */
export interface Progress {
  mode: Mode;
  /** The suite. Absent when there is no run. */
  test_file?: string | undefined;
  current_index: number;
  /** The test whose turn it is. `running` means that it was handed out and awaits its response. */
  current?: { id: string; status: Status } | undefined;
  summary: Summary;
}

/** A test's entry as it may be shown, with secrets masked. */
export type TestResult = Omit<TestEntry, 'started_ms' | 'digest'>;

export function progressOf(state: RunState | undefined): Progress {
  if (!state) return { mode: 'idle', current_index: 0, summary: summarise([]) };
  const { mode, test_file, current_index, summary } = state;
  const entry = state.tests[current_index];
  return {
    mode,
    test_file,
    current_index,
    current: entry && { id: entry.id, status: entry.status },
    summary,
  };
}

export function resultsOf(state: RunState, entries: TestEntry[]): TestResult[] {
  // A response can hold a secret that only a later test captured.
  const mask = maskerFor(state.variables);
  return entries.map(({ id, status, started_at, completed_at, duration_ms, error, response }) => ({
    id,
    status,
    started_at,
    completed_at,
    duration_ms,
    error: error ? mask(error) : undefined,
    response: response ? mask(response) : undefined,
  }));
}

export type Outcome = 'passed' | 'failed' | 'incomplete';

export const ALL_SKIPPED = 'every case was skipped';

export interface Failure {
  /** The case, or what else went wrong. */
  name: string;
  message: string;
}

export interface TestResult {
  file: string;
  outcome: Outcome;
  /** An earlier pass whose inputs are unchanged. Nothing ran. */
  reused: boolean;
  /** How many cases passed. */
  cases: number;
  skipped: number;
  /** Why it is incomplete. */
  reason?: string;
  failures?: Failure[];
  durationMs?: number;
  /** The config lets this file skip cases. */
  maySkip?: true;
  /** It skipped them all, as the config allows: no pass, and no failure. */
  excused?: true;
}

export interface Progress {
  total: number;
  done: number;
  failed: number;
  /** The file that started last. */
  current: string | undefined;
}

export interface RunOptions {
  /** How many test files may run at once. Default: the runner's own choice. */
  jobs?: number | undefined;
  /** Seconds that a runner may go without starting or finishing a file. */
  timeout?: number | undefined;
  /** Stops at the first failure. */
  bail?: boolean | undefined;
  /** Ends the runners. The operation then rejects with `SPX_INTERRUPTED`, and has stored nothing. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

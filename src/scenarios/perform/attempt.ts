import { LIMITS } from '../../project/limits';
import type { ProcessResult } from '../../project/process';
import type { Lookup, Variables } from '../judge/variables';

/** What performing one test takes. */
export interface Attempt {
  root: string;
  variables: Variables;
  /** The names of the variables that the test's own prerequisites save. */
  inherited: string[];
  lookup: Lookup;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

export function timedOut(what: string, { timeoutMs }: Attempt): string {
  return `${what} timed out after ${timeoutMs / 1000} s`;
}

/** Why a process's output cannot be judged, if it cannot. */
export function abnormalEnd(what: string, result: ProcessResult, attempt: Attempt): string | undefined {
  if (result.timedOut) return timedOut(what, attempt);
  if (result.signal) return `${what} was ended by ${result.signal}`;
  return result.truncated ? `${what} printed more than ${LIMITS.outputBytes / 2 ** 20} MiB` : undefined;
}

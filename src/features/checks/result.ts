/** What performing a check found. */
export interface CheckResult {
  passed: boolean;
  /** Why it failed, in one line. */
  reason?: string | undefined;
  /** What the command, tests or page printed, where it failed. */
  output?: string | undefined;
  /** The page as a PNG, where there was one. */
  image?: Buffer | undefined;
}

export const PASSED: CheckResult = { passed: true };
const OUTPUT_KEPT = 4000;

export function failure(reason: string, output: string = ''): CheckResult {
  return { passed: false, reason, output: output.trimEnd().slice(-OUTPUT_KEPT) || undefined };
}

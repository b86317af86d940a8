/** Runs again what a branch claims. Files can be forged, and this cannot. */
import { hasCheck, openChecker } from '../features/checks/checker';
import { type CheckResult, failure } from '../features/checks/result';
import { SpxError } from '../project/errors';
import { interruptedError, shellQuote } from '../project/process';
import type { Project } from '../project/project';
import type { TestResult } from '../runners/result';
import type { Tree } from '../tree/load';
import { runFiles } from '../tree/run';
import { failureOf, lostCases } from '../tree/states';
import type { Judgement, Violation } from './findings';
import type { Claim } from './lists';
import type { Suspect } from './record-rules';

export interface Rerun extends Judgement {
  ran: number;
}

/** What this machine lacks. Any other error is the branch's doing, and fails the check. */
const NOT_HERE = ['SPX_NO_AGENT', 'SPX_NO_BROWSER'];
const NO_VERDICT = ['SPX_INTERRUPTED', 'SPX_APP_RUNNING', 'SPX_SYSTEM', ...NOT_HERE];

/** A new pass that cannot be checked here is an error. For one that the base has too, it is a remark. */
export async function rerunChecks(
  project: Project,
  claims: readonly Claim[],
  signal?: AbortSignal,
): Promise<Rerun> {
  const rerun: Rerun = { violations: [], review: [], ran: 0 };
  const checker = await openChecker(project, [], signal);
  try {
    for (const { feature, place, isTouched } of claims) {
      if (signal?.aborted) throw interruptedError();
      if (!hasCheck(feature)) continue;
      const { id } = feature;
      const result = await checker.check(feature).catch((error: unknown): CheckResult | undefined => {
        if (!(error instanceof SpxError)) throw error;
        if (!NO_VERDICT.includes(error.code)) return failure(error.message);
        if (isTouched || !NOT_HERE.includes(error.code)) throw error;
        rerun.review.push({ ...place(), message: `The check of ${id} was not run again: ${error.message}.` });
        return undefined;
      });
      if (result) rerun.ran++;
      if (!result || result.passed) continue;
      rerun.violations.push({
        rule: 'check-failed',
        ...place(),
        message: `${id} is marked as passed, but its check fails: ${result.reason}.`,
        instead: `Fix the code, or run "spx feature verify ${shellQuote(id)}" to mark it as failed.`,
        output: result.output,
      });
    }
  } finally {
    await checker.close();
  }
  return rerun;
}

/** No cached pass is used. `spx check` runs the other recorded tests. */
export async function rerunTests(
  project: Project,
  tree: Tree | undefined,
  suspects: readonly Suspect[],
  signal?: AbortSignal,
): Promise<Rerun> {
  if (!tree || suspects.length === 0) return { violations: [], review: [], ran: 0 };
  const plan = { files: suspects.map(({ test }) => test.file), mayReuse: () => false, functions: false };
  const { results } = await runFiles(project, tree, plan, { signal });
  const violations = suspects.flatMap((suspect) => faultOf(suspect, results.get(suspect.test.file)) ?? []);
  return { violations, review: [], ran: results.size };
}

function faultOf({ test, casesBefore }: Suspect, result: TestResult | undefined): Violation | undefined {
  const { file, entry } = test;
  const instead = `Run "spx test ${shellQuote(file)}", and record the node once it passes.`;
  const fault = result ? failureOf(entry.file, result) : `${entry.file} was not run`;
  if (!result || fault !== undefined) {
    const output = result?.failures?.map(({ name, message }) => `${name}\n${message}`).join('\n');
    return { rule: 'check-failed', file, message: `The recorded test ${fault}.`, instead, output };
  }
  const lost = lostCases(entry, result);
  if (lost === undefined) return undefined;
  // A count from the base that an edit no longer meets is a drop. One that the branch wrote is simply false.
  const isDrop = entry.cases === casesBefore;
  return {
    rule: isDrop ? 'case-dropped' : 'check-failed',
    file,
    message: `${lost}.`,
    ...(!isDrop && { instead }),
  };
}

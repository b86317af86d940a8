import type { Project } from '../project/project';
import { unlessUntouched, type View, whole } from './last-answer';
import type { LoadOptions } from './load';
import type { RunResult } from './result';
import type { TreeRunOptions } from './run';
import type { Shard, ShardStamp } from './shards';

export interface CheckOptions extends TreeRunOptions {
  /** Runs only this share of the recorded files. */
  shard?: Shard | undefined;
}

export interface CheckResult extends RunResult {
  shard?: ShardStamp;
}

/** Runs the recorded tests of the targets and all below them, and says whether the records hold. */
export function check(project: Project, options: CheckOptions = {}): Promise<CheckResult> {
  return checkAs(whole(), project, options);
}

export async function checkAs<Shown>(
  view: View<CheckResult, Shown>,
  project: Project,
  options: CheckOptions,
): Promise<Shown> {
  const workOut = async (given: CheckOptions & LoadOptions): Promise<CheckResult> =>
    (await import('./check-now')).checkNow(project, given);
  if (!options.changed || options.shard || options.targets?.length) return view.of(await workOut(options));
  return unlessUntouched(project, `check-${view.name}`, async (listing) => {
    const result = await workOut({ ...options, listing });
    return { answer: await view.of(result), mayKeep: result.ok && result.tests.every((test) => test.reused) };
  });
}

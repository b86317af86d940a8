import type { Project } from '../project/project';
import { unlessUntouched, type View, whole } from './last-answer';
import type { LoadOptions } from './load';
import type { StatusResult } from './result';
import type { TargetOptions } from './targets';

/** The states of the targets and all below them. Runs nothing. A project without a tree has no nodes. */
export function status(project: Project, options: TargetOptions = {}): Promise<StatusResult> {
  return statusAs(whole(), project, options);
}

export async function statusAs<Shown>(
  view: View<StatusResult, Shown>,
  project: Project,
  options: TargetOptions,
): Promise<Shown> {
  const workOut = async (given: LoadOptions): Promise<Shown> =>
    view.of(await (await import('./status-now')).statusNow(project, given));
  if (options.targets?.length) return workOut(options);
  return unlessUntouched(project, `status-${view.name}`, async (listing) => ({
    answer: await workOut({ listing }),
    mayKeep: true,
  }));
}

import type { featureOverview } from '../features/overview';
import type { Project } from '../project/project';
import type { StatusResult } from '../tree/result';
import { status } from '../tree/status';
import type { TargetOptions } from '../tree/targets';

export interface ProjectStatus extends StatusResult {
  features?: Awaited<ReturnType<typeof featureOverview>>;
}

/** The tree, and beside it the features and the scenario run where they exist. A target asks for the tree only. */
export async function projectStatus(project: Project, options: TargetOptions = {}): Promise<ProjectStatus> {
  const tree = await status(project, options);
  if (options.targets?.length) return tree;
  const features = await (await import('../features/overview')).featureOverview(project);
  return { ...tree, ...(features && { features }) };
}

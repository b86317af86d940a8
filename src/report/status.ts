import { locateList } from '../features/locate';
import type { FeatureOverview } from '../features/overview';
import type { Project } from '../project/project';
import { type ScenarioOverview, scenarioOverview } from '../scenarios/overview';
import type { StatusResult } from '../tree/result';
import { status } from '../tree/status';
import type { TargetOptions } from '../tree/targets';

export interface ProjectStatus extends StatusResult {
  features?: FeatureOverview;
  scenarios?: ScenarioOverview;
}

/** The tree, and beside it the features and the scenario run where they exist. A target asks for the tree only. */
export async function projectStatus(project: Project, options: TargetOptions = {}): Promise<ProjectStatus> {
  const tree = await status(project, options);
  if (options.targets?.length) return tree;
  const hasList = locateList(project) !== undefined;
  const features = hasList
    ? await (await import('../features/overview')).featureOverview(project)
    : undefined;
  const scenarios = scenarioOverview(project);
  return { ...tree, ...(features && { features }), ...(scenarios && { scenarios }) };
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locateList } from '../features/locate';
import type { FeatureOverview } from '../features/overview';
import type { Project } from '../project/project';
import type { ScenarioOverview } from '../scenarios/overview';
import { STATE_FILE } from '../scenarios/state/path';
import type { StatusResult } from '../tree/result';
import { status } from '../tree/status';
import type { TargetOptions } from '../tree/targets';

export interface OtherClaims {
  features?: FeatureOverview;
  scenarios?: ScenarioOverview;
}

export type ProjectStatus = StatusResult & OtherClaims;

export async function projectStatus(project: Project, options: TargetOptions = {}): Promise<ProjectStatus> {
  return { ...(await status(project, options)), ...(await otherClaims(project, options)) };
}

/** The features and the scenario run, where they exist. A target asks for the tree only. */
export async function otherClaims(project: Project, options: TargetOptions): Promise<OtherClaims> {
  if (options.targets?.length) return {};
  const hasList = locateList(project) !== undefined;
  const features = hasList
    ? await (await import('../features/overview')).featureOverview(project)
    : undefined;
  const hasRun = existsSync(join(project.root, STATE_FILE));
  const scenarios = hasRun ? (await import('../scenarios/overview')).scenarioOverview(project) : undefined;
  return { ...(features && { features }), ...(scenarios && { scenarios }) };
}

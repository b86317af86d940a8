import type { Project } from '../project/project';
import { unlessUnrelated } from './list/load';
import { locateList } from './locate';
import { type FeatureListing, type FeatureRow, listFeatures } from './query';

export interface FeatureOverview {
  list: string;
  summary: FeatureListing['summary'];
  /** Entries that failed or are blocked, then passes whose evidence is outdated. */
  attention: FeatureRow[];
  next: FeatureRow | null;
}

/** The list in brief. `undefined` without one, or where a file of a usual name is something else. */
export async function featureOverview(project: Project): Promise<FeatureOverview | undefined> {
  if (locateList(project) === undefined) return undefined;
  try {
    const { list, summary, features, next } = await listFeatures(project);
    const attention = [
      ...features.filter(({ status }) => status === 'failed'),
      ...features.filter(({ status }) => status === 'blocked'),
      ...features.filter(
        ({ status, evidence }) => status === 'passed' && ['outdated', 'failing'].includes(evidence),
      ),
    ];
    return { list, summary, attention, next: features.find(({ id }) => id === next) ?? null };
  } catch (error) {
    return unlessUnrelated(project, error);
  }
}

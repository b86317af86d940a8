import { STEP_KEYS } from '../features/list/criteria';
import { loadList, unlessUnrelated } from '../features/list/load';
import type { Feature } from '../features/list/model';
import { listFeatures } from '../features/query';
import type { Project } from '../project/project';
import type { ReportedFeatures } from './model';

/** `undefined` where a file of a usual name is something else than a list. */
export async function featureFacts(project: Project): Promise<ReportedFeatures | undefined> {
  try {
    const { list, summary, features } = await listFeatures(project);
    const { byId } = loadList(project);
    return {
      list,
      summary,
      features: features.map((row) => ({ ...row, criteria: criteriaOf(byId.get(row.id)) })),
    };
  } catch (error) {
    return unlessUnrelated(project, error);
  }
}

function criteriaOf(feature: Feature | undefined): string[] {
  const criteria = [feature?.description, ...STEP_KEYS.flatMap((key) => feature?.fields[key])];
  return criteria.filter((text): text is string => typeof text === 'string' && text !== '');
}

import { STEP_KEYS } from '../features/list/criteria';
import { loadList } from '../features/list/load';
import type { Feature } from '../features/list/model';
import { NOT_A_LIST } from '../features/list/parse';
import { listFeatures } from '../features/query';
import { errorCode } from '../project/errors';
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
    if (errorCode(error) === NOT_A_LIST && !project.config.features?.list) return undefined;
    throw error;
  }
}

function criteriaOf(feature: Feature | undefined): string[] {
  const criteria = [feature?.description, ...STEP_KEYS.flatMap((key) => feature?.fields[key])];
  return criteria.filter((text): text is string => typeof text === 'string' && text !== '');
}

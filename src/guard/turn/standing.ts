/** Where the three kinds of claim stand, for the start of a conversation. Runs no test. */
import { type FeatureOverview, featureOverview } from '../../features/overview';
import { SpxError } from '../../project/errors';
import { openProject, type Project } from '../../project/project';
import { type ScenarioOverview, scenarioOverview } from '../../scenarios/overview';
import type { NodeResult } from '../../tree/result';
import { status } from '../../tree/status';

export interface Standing {
  nodes: NodeResult[];
  features: FeatureOverview | undefined;
  scenarios: ScenarioOverview | undefined;
  /** Files that could not be read. */
  errors: string[];
}

export async function standingOf(project: Project): Promise<Standing> {
  const errors: string[] = [];
  const noted = (error: unknown): undefined => {
    if (!(error instanceof SpxError)) throw error;
    errors.push(error.message);
    return undefined;
  };
  // The guard goes on with the last config that it could read, but the agent's own commands will not.
  await openProject(project.root).catch(noted);
  const nodes = (await status(project).catch(noted))?.nodes ?? [];
  const features = await featureOverview(project).catch(noted);
  return { nodes, features, scenarios: scenarioOverview(project), errors };
}

/** What is wrong with a node's own claim, if anything. */
export function troubleOf({ local, evidence }: NodeResult): 'failing' | 'stale' | 'outdated' | undefined {
  if (evidence === 'failing') return 'failing';
  if (local === 'stale') return 'stale';
  return evidence === 'outdated' ? 'outdated' : undefined;
}

/** The marks for `Conversation.inherited`. A test that was merely due to run has not been seen to fail. */
export function troubleMarks(nodes: readonly NodeResult[]): string[] {
  return nodes.flatMap((node) => {
    const trouble = troubleOf(node);
    return trouble ? [`${trouble === 'outdated' ? 'outdated' : 'broken'} ${node.path}`] : [];
  });
}

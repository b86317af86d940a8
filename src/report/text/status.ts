import { type Line, nextStep } from '../lines';
import type { ProjectStatus } from '../status';
import { nextForTree, stateSummary, treeLines } from './tree';

export async function statusLines(status: ProjectStatus): Promise<Line[]> {
  const { nodes, strays, features, scenarios } = status;
  const sections: Line[][] = [];
  if (nodes.length + strays.length > 0) sections.push([...treeLines(status), '', stateSummary(nodes)]);
  if (features) sections.push((await import('./features')).featureOverviewLines(features));
  if (scenarios) sections.push((await import('./scenario-overview')).overviewLines(scenarios));
  if (sections.length === 0)
    return ['There are no nodes, features or scenarios here yet.', nextStep('spx init')];
  const next = nextForTree(nodes);
  return [
    ...sections.flatMap((lines, position) => (position > 0 ? ['', ...lines] : lines)),
    ...(next ? [nextStep(next)] : []),
  ];
}

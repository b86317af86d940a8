import type { Project } from '../../project/project';
import type { StatusResult } from '../../tree/result';
import { statusAs } from '../../tree/status';
import type { TargetOptions } from '../../tree/targets';
import { type Line, nextStep } from '../lines';
import { otherClaims } from '../status';

export async function statusText(
  project: Project,
  options: TargetOptions,
): Promise<{ ok: boolean; lines: Line[] }> {
  const tree = await statusAs({ name: 'text', of: treeSection }, project, options);
  const { features, scenarios } = await otherClaims(project, options);
  const sections = tree.lines.length > 0 ? [tree.lines] : [];
  if (features) sections.push((await import('./features')).featureOverviewLines(features));
  if (scenarios) sections.push((await import('./scenario-overview')).overviewLines(scenarios));
  if (sections.length === 0)
    return {
      ok: tree.ok,
      lines: ['There are no nodes, features or scenarios here yet.', nextStep('spx init')],
    };
  const lines = sections.flatMap((section, position) => (position > 0 ? ['', ...section] : section));
  return { ok: tree.ok, lines: tree.next ? [...lines, nextStep(tree.next)] : lines };
}

async function treeSection(
  status: StatusResult,
): Promise<{ ok: boolean; lines: Line[]; next: string | undefined }> {
  const { nextForTree, stateSummary, treeLines } = await import('./tree');
  const { ok, nodes, strays } = status;
  const lines = nodes.length + strays.length > 0 ? [...treeLines(status), '', stateSummary(nodes)] : [];
  return { ok, lines, next: nextForTree(nodes) };
}

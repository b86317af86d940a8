import type { Project } from '../project/project';
import { judgeOf, ownEvidence } from './evidence';
import { type LoadOptions, loadTreeIfAny, noTreeError } from './load';
import { claimsHold, describeNodes, type StatusResult } from './result';

/** The work of `status`, which is loaded only when its last answer no longer stands. */
export async function statusNow(project: Project, options: LoadOptions): Promise<StatusResult> {
  const tree = await loadTreeIfAny(project, options);
  if (!tree && options.targets?.length) throw noTreeError();
  if (!tree) return { ok: true, nodes: [], strays: [] };
  const judge = await judgeOf(project, tree);
  const nodes = describeNodes(tree, (node) => ownEvidence(judge, node));
  const ok = claimsHold(nodes, tree.strays) && !nodes.some((node) => node.evidence === 'failing');
  return { ok, nodes, strays: tree.strays };
}

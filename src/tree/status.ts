import type { Project } from '../project/project';
import { judgeOf, ownEvidence } from './evidence';
import { unlessUntouched } from './last-answer';
import { type LoadOptions, loadTreeIfAny, noTreeError } from './load';
import { claimsHold, describeNodes, type StatusResult } from './result';
import type { TargetOptions } from './targets';

/** The states of the targets and all below them. Runs nothing. A project without a tree has no nodes. */
export async function status(project: Project, options: TargetOptions = {}): Promise<StatusResult> {
  if (options.targets?.length) return currentStatus(project, options);
  return unlessUntouched(project, 'status', async (listing) => ({
    answer: await currentStatus(project, { listing }),
    mayKeep: true,
  }));
}

async function currentStatus(project: Project, options: LoadOptions): Promise<StatusResult> {
  const tree = await loadTreeIfAny(project, options);
  if (!tree && options.targets?.length) throw noTreeError();
  if (!tree) return { ok: true, nodes: [], strays: [] };
  const judge = await judgeOf(project, tree);
  const nodes = describeNodes(tree, (node) => ownEvidence(judge, node));
  const ok = claimsHold(nodes, tree.strays) && !nodes.some((node) => node.evidence === 'failing');
  return { ok, nodes, strays: tree.strays };
}

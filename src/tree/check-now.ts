import type { Project } from '../project/project';
import type { CheckOptions, CheckResult } from './check';
import { ownEvidence } from './evidence';
import { type LoadOptions, loadTree } from './load';
import { claimsHold, describeNodes } from './result';
import { runFiles } from './run';
import { recordedFiles } from './states';

/** The work of `check`, which is loaded only when its last answer no longer stands. */
export async function checkNow(project: Project, options: CheckOptions & LoadOptions): Promise<CheckResult> {
  const tree = await loadTree(project, options);
  const recorded = tree.nodes.flatMap(recordedFiles);
  const share = options.shard && (await import('./shards')).takeShare(project, tree, recorded, options.shard);
  const changed = options.changed ?? false;
  const plan = { files: share?.files ?? recorded, mayReuse: () => changed, functions: changed };
  const { results, judge } = await runFiles(project, tree, plan, options);
  const nodes = describeNodes(tree, (node) => ownEvidence(judge, node), results);
  const evidence = (share?.files ?? []).map((file) => [file, judge.evidence(file)] as const);
  const unproven = evidence.filter(([, { state }]) => state !== 'fresh');
  return {
    ok: claimsHold(nodes, tree.strays),
    nodes,
    tests: [...results.values()],
    strays: tree.strays,
    ...(share && { shard: { ...share.stamp, evidence: Object.fromEntries(unproven) } }),
  };
}

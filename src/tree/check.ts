import type { Project } from '../project/project';
import { ownEvidence } from './evidence';
import { unlessUntouched } from './last-answer';
import { type LoadOptions, loadTree } from './load';
import { claimsHold, describeNodes, type RunResult } from './result';
import { runFiles, type TreeRunOptions } from './run';
import type { Shard, ShardStamp } from './shards';
import { recordedFiles } from './states';

export interface CheckOptions extends TreeRunOptions {
  /** Runs only this share of the recorded files. */
  shard?: Shard | undefined;
}

export interface CheckResult extends RunResult {
  shard?: ShardStamp;
}

/** Runs the recorded tests of the targets and all below them, and says whether the records hold. */
export async function check(project: Project, options: CheckOptions = {}): Promise<CheckResult> {
  if (!options.changed || options.shard || options.targets?.length) return checkNow(project, options);
  return unlessUntouched(project, 'check', async (listing) => {
    const answer = await checkNow(project, { ...options, listing });
    return { answer, mayKeep: answer.ok && answer.tests.every((result) => result.reused) };
  });
}

async function checkNow(project: Project, options: CheckOptions & LoadOptions): Promise<CheckResult> {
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

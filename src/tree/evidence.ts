import { resolve } from 'node:path';
import { type Evidence, type Judge, openJudge, weakest } from '../inputs/evidence';
import { isWithin, relativePath } from '../project/paths';
import type { Project } from '../project/project';
import { errorCode } from '../project/errors';
import { loadTree, type Tree, type TreeNode } from './load';
import { recordedFiles } from './states';

export function testFiles(tree: Tree): Map<string, string> {
  const blobs = new Map<string, string>();
  for (const node of tree.nodes) for (const [file, blob] of node.tests) blobs.set(file, blob);
  return blobs;
}

export function judgeOf(project: Project, tree: Tree): Promise<Judge> {
  return openJudge(project, tree.listing, testFiles(tree));
}

/** The evidence for a node's own recorded tests. A node that has none has nothing that could expire. */
export function ownEvidence(judge: Judge, node: TreeNode): Evidence {
  const files = recordedFiles(node);
  if (files.length < (node.record?.tests.length ?? 0))
    return { state: 'outdated', reason: 'a test file is gone' };
  return weakest(files.map((file) => judge.evidence(file)));
}

/** The evidence for all test files in and below each path, recorded or not. Runs nothing. */
export async function nodeEvidence(
  project: Project,
  paths: readonly string[],
): Promise<Map<string, Evidence>> {
  const tree = await loadTree(project, {}).catch((error: unknown) => {
    if (errorCode(error) !== 'SPX_NO_TREE') throw error;
  });
  const files = tree ? [...testFiles(tree).keys()] : [];
  const judge = tree && (await judgeOf(project, tree));
  const evidenceOf = (path: string): Evidence => {
    const folder = relativePath(project.root, resolve(project.root, path));
    const inside = files.filter((file) => isWithin(folder, file));
    if (!judge || inside.length === 0) return { state: 'none', reason: `${path} has no tests` };
    return weakest(inside.map((file) => judge.evidence(file)));
  };
  return new Map(paths.map((path) => [path, evidenceOf(path)]));
}

import type { Project } from '../project/project';
import { withDescendants } from './discover';
import { ownEvidence } from './evidence';
import { loadTree, type Tree } from './load';
import { describeNodes, type RunResult } from './result';
import { runFiles, type TreeRunOptions } from './run';

export interface TestOptions extends TreeRunOptions {
  /** Covers everything below the targets too. */
  tree?: boolean | undefined;
}

/** Runs tests, recorded or not, and records nothing. Finding no test is not a pass. */
export async function test(project: Project, options: TestOptions = {}): Promise<RunResult> {
  const tree = await loadTree(project, options);
  const isDeep = tree.isAll || (options.tree ?? false);
  const files = targetedFiles(tree, isDeep);
  const changed = options.changed ?? false;
  const { results, judge } = await runFiles(
    project,
    tree,
    { files, mayReuse: () => changed, functions: changed },
    options,
  );
  const tests = [...results.values()];
  const strays = isDeep ? tree.strays : [];
  const allHold = tests.every((result) => result.outcome === 'passed' || result.excused);
  return {
    ok: allHold && strays.length === 0 && tests.some((result) => result.outcome === 'passed'),
    nodes: describeNodes(tree, (node) => ownEvidence(judge, node)),
    tests,
    strays,
  };
}

export function targetedFiles(tree: Tree, isDeep: boolean): string[] {
  const files = tree.targets.flatMap(({ node, file }) =>
    file ? [file] : (isDeep ? withDescendants([node]) : [node]).flatMap(({ tests }) => [...tests.keys()]),
  );
  return [...new Set(files)];
}

import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { SpxError } from '../project/errors';
import { unlessMissing } from '../project/files';
import { isWithin, relativePath } from '../project/paths';
import { suggest } from '../project/suggest';
import { type FoundNode, type Layout, withDescendants } from './discover';

export interface TargetOptions {
  /** Nodes or test files. None means the whole tree. */
  targets?: string[] | undefined;
  /** What relative targets are tried against first. Default: the project root. */
  cwd?: string | undefined;
}

export interface Target {
  node: FoundNode;
  /** Set where the target was one of the node's test files. */
  file?: string;
}

export interface Selection {
  targets: Target[];
  /** The whole tree was asked for. */
  isAll: boolean;
}

export function select(root: string, layout: Layout, { targets = [], cwd = root }: TargetOptions): Selection {
  const everything = { targets: layout.roots.map((node) => ({ node })), isAll: true };
  if (targets.length === 0) return everything;
  const known = new Map<string, Target>();
  for (const node of withDescendants(layout.roots)) {
    for (const file of node.tests) known.set(file, { node, file });
    known.set(node.testsFolder, { node }).set(node.path, { node });
  }
  const found: Target[] = [];
  for (const target of targets) {
    const paths = [cwd, root].flatMap((base) => readings(root, resolve(base, target)));
    const path = paths.find((candidate) => known.has(candidate) || isWithin(candidate, layout.folder));
    if (path === undefined) throw unknownTarget(paths[0] ?? target, layout);
    const match = known.get(path);
    if (!match) return everything;
    found.push(match);
  }
  return { targets: found, isAll: false };
}

/** As typed, and with links resolved: a shell's working directory may be reached through one. */
function readings(root: string, absolute: string): string[] {
  const real = unlessMissing(() => realpathSync.native(absolute)) ?? absolute;
  return [absolute, real].map((path) => relativePath(root, path));
}

function unknownTarget(path: string, layout: Layout): SpxError {
  const stray = layout.strays.find((candidate) => isWithin(candidate.path, path));
  if (stray) return new SpxError('SPX_NO_NODE', `${stray.path} ${stray.reason}`);
  const guess = suggest(
    path,
    withDescendants(layout.roots).map((node) => node.path),
  );
  const hint = guess.startsWith('Did you mean') ? guess : 'Run "spx status" to see the nodes.';
  return new SpxError('SPX_NO_NODE', `${path} is not a node or a test file of the tree`, { hint });
}

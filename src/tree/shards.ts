import type { Evidence } from '../inputs/evidence';
import { usageError } from '../project/errors';
import { tryGit } from '../project/git';
import { sha256 } from '../project/hash';
import type { Project } from '../project/project';
import type { Tree } from './load';

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

/** What a merge needs to tell that shards belong together and that none is missing. */
export interface ShardStamp extends Shard {
  /** `null` outside git. */
  commit: string | null;
  /** A digest of the records and test files that were split. */
  tree: string;
  /** How many files all shards have together. */
  files: number;
  /** For each of its own files whose evidence is not fresh. */
  evidence?: Record<string, Evidence>;
}

export function parseShard(text: string): Shard {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= total) return { index, total };
  throw usageError(`--shard takes I/N with I from 1 to N, not "${text}"`, 'For example: --shard 2/4');
}

/** Deals the files out in tree order, which is the same on every machine. */
export function takeShare(
  { root }: Project,
  tree: Tree,
  files: string[],
  shard: Shard,
): { files: string[]; stamp: ShardStamp } {
  const content = tree.nodes.map((node) => [node.path, node.recordBlob, ...node.tests]);
  const commit = tryGit(root, ['rev-parse', '--verify', 'HEAD'])?.trim() ?? null;
  return {
    files: files.filter((_, position) => position % shard.total === shard.index - 1),
    stamp: { ...shard, commit, tree: sha256(JSON.stringify(content)), files: files.length },
  };
}

/** What git did in a checkout since the guard last looked, read from its reflog. */
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unlessMissing } from '../../project/files';
import { tryGit } from '../../project/git';
import { gitFolder } from '../../project/guard-folder';
import type { Text } from '../protected';

export interface GitPosition {
  head: string | undefined;
  /** The newest lines of HEAD's reflog. What follows them is new. */
  reflogEnd: string;
  stashes: string[];
}

export interface Move {
  from: string;
  to: string;
  at: number;
  /** As the reflog words it, such as `checkout: moving from a to b`. */
  action: string;
}

export interface GitFolders {
  own: string;
  /** Where the worktrees of one repository keep what they share. */
  common: string;
}

export function gitFolders(root: string): GitFolders | undefined {
  const own = gitFolder(root);
  return own === undefined ? undefined : { own, common: resolve(own, read(own, 'commondir').trim()) };
}

/** The files that change whenever a commit is made, checked out or stashed. */
export function gitLogs({ own, common }: GitFolders): string[] {
  return [join(own, 'logs/HEAD'), join(common, 'logs/refs/stash')];
}

export function gitPosition(root: string, { own, common }: GitFolders): GitPosition {
  const reflog = read(own, 'logs/HEAD');
  return {
    head:
      movesIn(reflog.slice(-2000)).at(-1)?.to ??
      tryGit(root, ['rev-parse', '--verify', '-q', 'HEAD'])?.trim(),
    reflogEnd: reflog.slice(-1000),
    stashes: movesIn(read(common, 'logs/refs/stash')).map(({ to }) => to),
  };
}

export function movesBetween({ own }: GitFolders, since: GitPosition, now: GitPosition): Move[] {
  const reflog = read(own, 'logs/HEAD');
  const end = since.reflogEnd === '' ? 0 : reflog.lastIndexOf(since.reflogEnd);
  const moves = end === -1 ? [] : movesIn(reflog.slice(end + since.reflogEnd.length));
  // Where the reflog is switched off or was cut, only the two ends are known.
  if (moves.length === 0 && now.head !== undefined)
    moves.push({ from: since.head ?? '', to: now.head, at: 0, action: '' });
  return moves.filter(({ from, to }) => from !== to);
}

function movesIn(reflog: string): Move[] {
  return [...reflog.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) .*?> (\d+) [+-]\d+\t?(.*)$/gm)].map(
    ([, from = '', to = '', seconds, action = '']) => ({ from, to, at: Number(seconds) * 1000, action }),
  );
}

/** When an object was written in this repository, unless it has been packed. */
export function writtenHereAt({ common }: GitFolders, id: string): number | undefined {
  return statSync(join(common, 'objects', id.slice(0, 2), id.slice(2)), { throwIfNoEntry: false })?.ctimeMs;
}

export function indexWrittenAt({ own }: GitFolders): number {
  return statSync(join(own, 'index'), { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/** As after `git switch --orphan`, which clears the working tree and leaves no line in the reflog. */
export function isOnEmptyBranch(root: string): boolean {
  return (
    tryGit(root, ['rev-parse', '--verify', '-q', 'HEAD']) === undefined && tryGit(root, ['ls-files']) === ''
  );
}

/** The id of each named object, or `undefined` where there is none. One start of git serves them all. */
export function objectIds(root: string, names: readonly string[]): (string | undefined)[] {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name.replaceAll('\n', ' ')}\n`).join('');
  const lines = tryGit(root, ['cat-file', '--batch-check=%(objectname)'], input)?.split('\n') ?? [];
  return names.map((_, i) => /^[\da-f]{40,64}$/.exec(lines[i] ?? '')?.[0]);
}

/** The content of each named blob, such as `HEAD:./tests.json`. */
export function readBlobs(root: string, names: readonly string[]): Map<string, Text> {
  const ids = objectIds(root, names);
  const present = [...new Set(ids.filter((id) => id !== undefined))];
  const mark = `spx-${Math.random()}`;
  const output =
    present.length > 0 ? tryGit(root, ['cat-file', `--batch=${mark}`], `${present.join('\n')}\n`) : '';
  const parts = (output ?? '').split(`${mark}\n`).slice(1);
  const texts = new Map(present.map((id, i) => [id, parts[i]?.slice(0, -1)]));
  return new Map(names.map((name, i) => [name, texts.get(ids[i] ?? '') ?? null]));
}

function read(folder: string, file: string): string {
  return unlessMissing(() => readFileSync(join(folder, file), 'utf8')) ?? '';
}

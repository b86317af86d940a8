/**
 * How the guard tells spx's own writes from an agent's. While hooks watch a project, each write leaves a
 * journal entry with what it found and what it wrote. The guard takes the step between the two on trust and
 * judges everything around it, so a forged change does not become spx's by being carried along.
 */
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText, unlessMissing, writeAtomic } from './files';
import { guardFolder } from './guard-folder';
import { sha256 } from './hash';
import { localPath, writableLocalPath } from './local-state';

export const JOURNAL = 'journal';

/** One write by spx, or several with nothing in between. `null` is an absent file. */
export interface OwnWrite {
  found: string | null;
  /** When what it found had last changed. */
  foundAt: number;
  wrote: string | null;
  wroteAt: number;
}

/**
 * Writes a file that the guard protects: a record, the feature list, a receipt or the scenario state.
 * Call it under the lock that covers the file, with a path relative to the root.
 */
export function writeClaim(root: string, file: string, text: string, mode?: number): void {
  journalled(root, file, text, (path) => writeAtomic(path, text, mode));
}

/** Deletes a protected file, if it is there. The same rules hold as for `writeClaim`. */
export function removeClaim(root: string, file: string): void {
  journalled(root, file, null, (path) => rmSync(path, { force: true }));
}

function journalled(root: string, file: string, wrote: string | null, write: (path: string) => void): void {
  const path = join(root, file);
  if (!isGuarded(root)) return write(path);
  const found = readText(path, file) ?? null;
  const foundAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
  write(path);

  const entry = writableLocalPath(root, JOURNAL, sha256(file));
  const writes = readEntry(entry)?.writes ?? [];
  const previous = writes.at(-1)?.wrote === found ? writes.pop() : undefined;
  writes.push({ found, foundAt, ...previous, wrote, wroteAt: Date.now() });
  // The scenario state can hold secrets.
  writeAtomic(entry, JSON.stringify({ file, writes }), 0o600);
}

const folders = new Map<string, string>();

function isGuarded(root: string): boolean {
  if (!folders.has(root)) folders.set(root, guardFolder(root));
  return existsSync(folders.get(root) ?? '');
}

/** spx's writes since the journal was last cleared, by file. Hold the locks of those files. */
export function readJournal(root: string): Map<string, OwnWrite[]> {
  const names = unlessMissing(() => readdirSync(localPath(root, JOURNAL))) ?? [];
  const entries = names
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => readEntry(localPath(root, JOURNAL, name)) ?? []);
  return new Map(entries.map(({ file, writes }) => [file, writes]));
}

export function clearJournal(root: string): void {
  rmSync(localPath(root, JOURNAL), { recursive: true, force: true });
}

function readEntry(path: string): { file: string; writes: OwnWrite[] } | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const entry = JSON.parse(readFileSync(path, 'utf8')) as ReturnType<typeof readEntry>;
    return Array.isArray(entry?.writes) ? entry : undefined;
  } catch {
    // Its write is then judged like anyone's, which cannot let a false pass in.
    return undefined;
  }
}

/**
 * The quick look that ends most hook calls: has any protected file been touched since the guard last
 * accepted it? It compares file metadata, and leaves content to the full look in after/review.ts.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIST_NAMES } from '../features/locate';
import { errorCode } from '../project/errors';
import { guardFolder } from '../project/guard-folder';
import { CONFIG_FILE, findRoot, SPEC_FOLDER } from '../project/root';
import { stampOf } from '../project/stamp';
import { STATE_FILE } from '../scenarios/state/path';
import { HOOK_FILES, type Scope } from './protected';

export const WATCH_FILE = 'watch.json';
export const WIDE_WATCH_FILE = 'watch-wide.json';

/** Paths, relative to the root or absolute, each with its `signatureOf`. */
export type Signatures = [path: string, signature: string][];

export interface Watch {
  scope: Scope;
  signatures: Signatures;
  /** Records and receipts are too many for every call, and have their signatures in the wide file. */
  hasWide: boolean;
  /** The calls and conversations for which the full look has something in store. */
  awaited: string[];
}

/** A project as the guard sees it. */
export interface Site {
  root: string;
  /** The guard's own folder. */
  folder: string;
  /** Absent until the first full look. */
  watch: Watch | undefined;
}

export function siteAt(cwd: string): Site {
  const root = findRoot(cwd);
  const folder = guardFolder(root);
  return { root, folder, watch: readOwn<Watch>(join(folder, WATCH_FILE), 'signatures') };
}

/** A cheap first test. What passes it may still turn out to be no spx project. */
export function mayUseSpx({ root, folder }: Site): boolean {
  const signs = [CONFIG_FILE, SPEC_FOLDER, STATE_FILE, 'tests/functional', ...LIST_NAMES];
  if (existsSync(folder) || signs.some((name) => existsSync(join(root, name)))) return true;
  return HOOK_FILES.some((file) => namesSpx(root, file));
}

/** Whether a host's settings file installs spx's hooks or its plugin. */
export function namesSpx(root: string, file: string, sign: RegExp = /\bspx\S* hook |"spx@/): boolean {
  const path = join(root, file);
  return (
    statSync(path, { throwIfNoEntry: false })?.isFile() === true && sign.test(readFileSync(path, 'utf8'))
  );
}

/** The stamp of a path that is relative to the root, or absolute. */
export function signatureOf(root: string, path: string): string {
  return stampOf(path.startsWith('/') ? path : `${root}/${path}`);
}

/** `wide` includes the records and receipts of a large project. */
export function isUntouched({ root, folder, watch }: Site, wide: boolean): boolean {
  const stands = (signatures: Signatures | undefined): boolean =>
    Array.isArray(signatures) && signatures.every(([path, known]) => signatureOf(root, path) === known);
  if (!watch || !stands(watch.signatures)) return false;
  return (
    !wide ||
    !watch.hasWide ||
    stands(readOwn<Pick<Watch, 'signatures'>>(join(folder, WIDE_WATCH_FILE), 'signatures')?.signatures)
  );
}

/** One of the guard's own files. It can make each again, so one that is damaged or lacks `key` counts as absent. */
export function readOwn<T>(path: string, key: keyof T): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const value = JSON.parse(readFileSync(path, 'utf8')) as T | null;
    return value?.[key] === undefined ? undefined : value;
  } catch (error) {
    if (error instanceof SyntaxError || errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

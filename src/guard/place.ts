import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { relativePath } from '../project/paths';
import { findUpwards } from '../project/root';
import { type Kind, kindOf, type Scope } from './protected';

export interface Place {
  /** Relative to the root. */
  file: string;
  kind: Kind;
}

/** The protected file that an absolute path names or leads to, if any. It need not exist. */
export function placeOf(root: string, scope: Scope, path: string): Place | undefined {
  for (const name of [join(realPath(dirname(path)), basename(path)), realPath(path)]) {
    const file = relativePath(root, name);
    const kind = kindOf(scope, file);
    if (kind) return { file, kind };
  }
  return undefined;
}

/** With links resolved and, where the file system ignores letter case, in its true case. */
export function realPath(path: string): string {
  const existing = nearestExisting(path);
  return join(realpathSync.native(existing), path.slice(existing.length));
}

export function nearestExisting(path: string): string {
  return findUpwards(path, existsSync) ?? path;
}

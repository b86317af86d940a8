/** Putting a file back loses nothing: what it held is kept under `.spx/rejected/`. */
import { cpSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeClaim, writeClaim } from '../../project/claims';
import { uniqueName } from '../../project/hash';
import { LOCAL_STATE, localPath, writableLocalPath } from '../../project/local-state';
import { relativePath } from '../../project/paths';
import { timestamp } from '../../project/time';
import { PRIVATE } from '../../scenarios/state/path';
import { nearestExisting } from '../place';
import type { Kind, Text } from '../protected';
import { CLOCK_LAG_MS } from './blame';
import { type Reading, UNREADABLE } from './survey';

/** A new name for what one look rejects. They sort by time. */
export function rejectedFolder(): string {
  return `${timestamp().replaceAll(':', '')}-${uniqueName().slice(-4)}`;
}

/** Gives the path of the copy, or `undefined` for a deletion. A folder or a new link in the file's place goes. */
export function keepRejected(
  root: string,
  folder: string,
  file: string,
  found: Reading,
  wasLink: boolean,
): string | undefined {
  const path = join(root, file);
  const copy = writableLocalPath(root, 'rejected', folder, file);
  if (found.text === UNREADABLE) {
    moveTo(copy, path);
  } else if (found.text !== null) {
    cpSync(realpathSync(path), copy);
  }
  // Writing through it would overwrite whatever it leads to.
  if (found.isLink && !wasLink) rmSync(path, { force: true });
  return found.text === null ? undefined : relativePath(root, copy);
}

export function restore(root: string, kind: Kind, file: string, text: Text): void {
  if (text === null) return removeClaim(root, file);
  if (text === UNREADABLE) return;
  // A file can stand where one of its folders was.
  const above = nearestExisting(dirname(join(root, file)));
  if (!statSync(above).isDirectory())
    moveTo(writableLocalPath(root, 'rejected', rejectedFolder(), relativePath(root, above)), above);
  writeClaim(root, file, text, kind === 'scenario' ? PRIVATE : undefined);
}

/** A file that a call left in the place of `.spx/` would stop the guard before it had judged that call. */
export function reclaimLocalState(root: string, since: number): void {
  const path = localPath(root);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory() || stats.ctimeMs < since - CLOCK_LAG_MS) return;
  const aside = `${path}-${uniqueName()}`;
  renameSync(path, aside);
  moveTo(writableLocalPath(root, 'rejected', rejectedFolder(), LOCAL_STATE), aside);
}

function moveTo(target: string, path: string): void {
  mkdirSync(dirname(target), { recursive: true });
  renameSync(path, target);
}

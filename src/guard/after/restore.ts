/** Putting a file back loses nothing: what it held is kept under `.spx/rejected/`. */
import { cpSync, mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeClaim, writeClaim } from '../../project/claims';
import { uniqueName } from '../../project/hash';
import { writableLocalPath } from '../../project/local-state';
import { relativePath } from '../../project/paths';
import { timestamp } from '../../project/time';
import { PRIVATE } from '../../scenarios/state/path';
import type { Kind, Text } from '../protected';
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
    mkdirSync(dirname(copy), { recursive: true });
    renameSync(path, copy);
  } else if (found.text !== null) {
    cpSync(realpathSync(path), copy);
  }
  // Writing through it would overwrite whatever it leads to.
  if (found.isLink && !wasLink) rmSync(path, { force: true });
  return found.text === null ? undefined : relativePath(root, copy);
}

export function restore(root: string, kind: Kind, file: string, text: Text): void {
  if (text === null) removeClaim(root, file);
  else if (text !== UNREADABLE) writeClaim(root, file, text, kind === 'scenario' ? PRIVATE : undefined);
}

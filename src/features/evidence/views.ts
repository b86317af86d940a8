/** Which images were looked at, by the SHA-256 of their bytes. One empty file each, which the guard protects. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeClaim } from '../../project/claims';
import { withLock } from '../../project/lock';
import { FEATURES_LOCK, VIEWS } from '../locate';

export function noteView(root: string, sha256: string): void {
  withLock(root, FEATURES_LOCK, () => writeClaim(root, `${VIEWS}/${sha256}`, ''));
}

export function wasViewed(root: string, sha256: string): boolean {
  return existsSync(join(root, VIEWS, sha256));
}

/** Which images were looked at: the SHA-256 of their bytes, one on each line. The guard protects the file. */
import { join } from 'node:path';
import { writeClaim } from '../../project/claims';
import { readText } from '../../project/files';
import { LOCAL_STATE } from '../../project/local-state';
import { withLock } from '../../project/lock';
import { FEATURES_LOCK } from '../locate';

export const VIEWS_FILE = `${LOCAL_STATE}/features/viewed`;
const VIEWS_KEPT = 5000;

export function noteView(root: string, sha256: string): void {
  withLock(root, FEATURES_LOCK, () => {
    const views = readViews(root);
    if (!views.includes(sha256))
      writeClaim(root, VIEWS_FILE, [...views, sha256].slice(-VIEWS_KEPT).join('\n'));
  });
}

export function wasViewed(root: string, sha256: string): boolean {
  return readViews(root).includes(sha256);
}

function readViews(root: string): string[] {
  return readText(join(root, VIEWS_FILE), VIEWS_FILE)?.split('\n') ?? [];
}

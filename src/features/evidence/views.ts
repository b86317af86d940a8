/** Which images were looked at, by the SHA-256 of their bytes. One empty file each, so no lock is needed. */
import { existsSync } from 'node:fs';
import { writeAtomic } from '../../project/files';
import { localPath, writableLocalPath } from '../../project/local-state';

export function noteView(root: string, sha256: string): void {
  writeAtomic(writableLocalPath(root, 'features', 'views', sha256), '');
}

export function wasViewed(root: string, sha256: string): boolean {
  return existsSync(localPath(root, 'features', 'views', sha256));
}

import { readFileSync } from 'node:fs';
import { noteView } from '../features/evidence/views';
import { unlessMissing } from '../project/files';
import { sha256 } from '../project/hash';

/** Notes that the model was shown an image. It is the bytes that count as seen, under whatever name. */
export function noteViewed(root: string, path: string): void {
  const bytes = unlessMissing(() => readFileSync(path));
  if (bytes) noteView(root, sha256(bytes));
}

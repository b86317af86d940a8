import { join } from 'node:path';
import { writeAtomic } from '../../project/files';
import { sha256 } from '../../project/hash';
import { writableLocalPath } from '../../project/local-state';
import { relativePath } from '../../project/paths';
import type { CheckResult } from '../checks/result';
import { fileStem } from '../list/ids';
import { type Screenshot, screenshotFile } from './receipt';

/** The picture of a page that failed goes under `.spx/`, where it can be looked at and is evidence of nothing. */
export function saveImage(
  root: string,
  listFile: string,
  id: string,
  { passed, image }: CheckResult,
): Screenshot | undefined {
  if (!image) return undefined;
  const path = passed
    ? join(root, screenshotFile(listFile, id))
    : writableLocalPath(root, 'features', 'failures', `${fileStem(id)}.png`);
  writeAtomic(path, image);
  return { file: relativePath(root, path), sha256: sha256(image) };
}

/** The screenshots that go into a page. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { receiptReader } from '../../features/evidence/receipt';
import { unlessMissing } from '../../project/files';
import { sha256 } from '../../project/hash';
import { isInside } from '../../project/paths';
import type { ReportedFeatures } from '../model';
import type { PageData, Picture } from './data';

/** Past this, a page is slow to open and hard to pass on. */
const BUDGET_BYTES = 32 * 2 ** 20;
const PNG_SIGNATURE = '\x89PNG';

/** Only the very image that a pass rests on is shown. A receipt is anyone's to write, so its path is not trusted. */
export function picturesOf(root: string, { list, features }: ReportedFeatures): PageData['pictures'] {
  const receiptOf = receiptReader(root, list);
  let budget = BUDGET_BYTES;
  const load = (file: string, hash: string | undefined): Picture => {
    const path = file.includes('\0')
      ? undefined
      : unlessMissing(() => realpathSync.native(resolve(root, file)));
    const stats = path !== undefined && isInside(root, path) ? statSync(path) : undefined;
    if (path === undefined || !stats?.isFile()) return { caption: `${file} is not in this checkout` };
    if (stats.size > budget) return { caption: `${file} is left out, to keep this page small` };
    const bytes = readFileSync(path);
    if (sha256(bytes) !== hash || bytes.toString('latin1', 0, 4) !== PNG_SIGNATURE)
      return { caption: `${file} is no longer the image that the pass rests on` };
    budget -= bytes.length;
    return { url: `data:image/png;base64,${bytes.toString('base64')}`, caption: file };
  };
  return features.flatMap(({ id, screenshot }): PageData['pictures'] =>
    screenshot === undefined ? [] : [[id, load(screenshot, receiptOf(id)?.screenshot?.sha256)]],
  );
}

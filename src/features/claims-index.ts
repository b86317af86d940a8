/** Spares reading and judging every receipt again while neither they nor the list have been written to. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../project/files';
import { readIndex, writeIndex } from '../project/local-index';
import { receiptsFolder } from './locate';

const INDEX = 'features';
/** A file this fresh could be written again within the same tick of the file system's clock. */
const SETTLED_AFTER_MS = 2500;

/** What `work` gave when the list and its receipts were last as they are now. It must read nothing else. */
export function unlessUnchanged<Result>(root: string, listFile: string, work: () => Result): Result {
  const stamp = stampOf(root, listFile);
  if (stamp === undefined) return work();
  const known = readIndex<{ stamp: string; result: Result }>(root, INDEX);
  if (known?.stamp === stamp) return known.result;
  const result = work();
  writeIndex(root, INDEX, { stamp, result });
  return result;
}

/** `undefined` where there are no receipts to spare, or where the files' dates cannot be relied on yet. */
function stampOf(root: string, listFile: string): string | undefined {
  const folder = join(root, receiptsFolder(listFile));
  const receipts = unlessMissing(() => readdirSync(folder));
  if (!receipts) return undefined;
  const settledBefore = Date.now() - SETTLED_AFTER_MS;
  let stamp = listFile;
  for (const path of [join(root, listFile), folder, ...receipts.map((name) => `${folder}/${name}`)]) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || stats.ctimeMs > settledBefore) return undefined;
    stamp += ` ${stats.ino} ${stats.size} ${Math.floor(stats.ctimeMs)}`;
  }
  return stamp;
}

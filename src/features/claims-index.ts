/** Spares reading and judging every receipt again while neither they nor the list have been written to. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../project/files';
import { readIndex, writeIndex } from '../project/local-index';
import { localPath } from '../project/local-state';
import { isSettled } from '../project/stat-cache';
import { receiptsFolder } from './locate';

const INDEX = 'features';

/** What `work` gave when the list and its receipts were last as they are now. It must read nothing else. */
export function unlessUnchanged<Result>(root: string, listFile: string, work: () => Result): Result {
  // A checkout in which spx has stored nothing is mostly a CI job's, and is listed once.
  const stamp = existsSync(localPath(root)) ? stampOfClaims(root, listFile) : undefined;
  if (stamp === undefined) return work();
  const known = readIndex<{ stamp: string; result: Result }>(root, INDEX);
  if (known?.stamp === stamp) return known.result;
  const result = work();
  writeIndex(root, INDEX, { stamp, result });
  return result;
}

/** `undefined` where there are no receipts to spare, or where the files' dates cannot be relied on yet. */
function stampOfClaims(root: string, listFile: string): string | undefined {
  const folder = join(root, receiptsFolder(listFile));
  const receipts = unlessMissing(() => readdirSync(folder));
  if (!receipts) return undefined;
  const now = Date.now();
  let stamp = listFile;
  for (const path of [join(root, listFile), folder, ...receipts.map((name) => `${folder}/${name}`)]) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || !isSettled(stats.ctimeMs, now)) return undefined;
    stamp += ` ${stats.ino} ${stats.size} ${Math.floor(stats.ctimeMs)}`;
  }
  return stamp;
}

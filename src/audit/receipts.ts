/** Whether a committed receipt holds, as far as a checkout can tell. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { imageFault } from '../features/evidence/image';
import { judgeReceipt, type Receipt, type Screenshot } from '../features/evidence/receipt';
import { fileStem } from '../features/list/ids';
import type { Feature, FeatureList } from '../features/list/model';
import { besideListOrAtRoot, SCREENSHOTS } from '../features/locate';
import type { Finding } from '../features/rules/judge';
import { groupBy } from '../project/collections';
import { unlessMissing } from '../project/files';
import { tryGit } from '../project/git';
import { sha256 } from '../project/hash';
import { LIMITS } from '../project/limits';
import { lastName, parentPath } from '../project/paths';
import { shellQuote } from '../project/process';

/** A check is run again. For a screenshot, the receipt and the picture are all there is, so both are examined. */
export function receiptProver(
  root: string,
  list: FeatureList,
  receiptOf: (id: string) => Receipt | undefined,
): (feature: Feature, previous: Receipt | undefined) => Finding<Receipt> {
  let holders: Map<string | undefined, Receipt[]> | undefined;

  const pictureFault = (receipt: Receipt, { file, sha256: hash }: Screenshot): string | undefined => {
    if (!isPlaceFor(list.file, receipt.id, file)) return `${file} is not named as a screenshot of it`;
    holders ??= groupBy(
      list.features.flatMap(({ id }) => receiptOf(id) ?? []),
      ({ screenshot }) => screenshot?.sha256,
    );
    // A page check that later pictured the same page takes nothing from it.
    const isRival = ({ id, kind, at }: Receipt): boolean =>
      id !== receipt.id && (kind === 'screenshot' || at < receipt.at);
    const rival = holders.get(hash)?.find(isRival);
    if (rival) return `${file} is the same image as the screenshot of ${rival.id}`;

    const stats = unlessMissing(() => statSync(join(root, file)));
    if (!stats)
      return isIgnored(root, file) ? undefined : `${file} is not committed, and git does not ignore it`;
    if (!stats.isFile() || stats.size > LIMITS.fileBytes) return `${file} is not an image`;
    const bytes = readFileSync(join(root, file));
    const fault = sha256(bytes) === hash ? imageFault(bytes) : 'is not the image that was viewed';
    return fault && `${file} ${fault}`;
  };

  return (feature, previous) => {
    const finding = judgeReceipt(feature, receiptOf(feature.id), { previous });
    if (!finding.ok || finding.proof.kind !== 'screenshot') return finding;
    const reason = pictureFault(finding.proof, finding.proof.screenshot as Screenshot);
    if (reason === undefined) return finding;
    const instead = `View its screenshot, run "spx feature verify ${shellQuote(feature.id)}", and commit both.`;
    return { ok: false, reason, instead };
  };
}

function isPlaceFor(listFile: string, id: string, file: string): boolean {
  const stem = lastName(file).replace(/\.png$/i, '');
  const isNamed = stem !== lastName(file) && (stem === fileStem(id) || stem.startsWith(`${fileStem(id)}-`));
  return (
    isNamed && !file.includes('\0') && besideListOrAtRoot(listFile, SCREENSHOTS).includes(parentPath(file))
  );
}

function isIgnored(root: string, file: string): boolean {
  return tryGit(root, ['check-ignore', '--quiet', '--', file]) !== undefined;
}

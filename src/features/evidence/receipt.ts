/** A receipt is the last thing that spx established about one entry. It is committed beside the list. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing, withoutBom } from '../../project/files';
import { shellQuote } from '../../project/process';
import { criteriaDigest } from '../list/criteria';
import { fileStem } from '../list/ids';
import {
  type EvidenceKind,
  evidenceKind,
  type Feature,
  type FeatureStatus,
  isFields,
  STATUSES,
} from '../list/model';
import { besideListOrAtRoot, receiptsFolder, SCREENSHOTS } from '../locate';
import type { Finding } from '../rules/judge';

export interface Screenshot {
  /** Relative to the root. */
  file: string;
  sha256: string;
}

export interface Receipt {
  id: string;
  /** Anything but `passed` withdraws the pass, and says what a list of `passes: false` cannot. */
  outcome: FeatureStatus;
  at: string;
  /** The digest of the entry's wording and `verify`. */
  criteria: string;
  /** Absent where the outcome was declared, not found. */
  kind?: EvidenceKind | undefined;
  /** The digest of the project's code when the evidence was made. */
  code?: string | undefined;
  screenshot?: Screenshot | undefined;
  reason?: string | undefined;
}

export function receiptFile(listFile: string, id: string): string {
  return `${receiptsFolder(listFile)}/${fileStem(id)}.json`;
}

/** Where spx saves an entry's screenshot, relative to the root. */
export function screenshotFile(listFile: string, id: string): string {
  return `${besideListOrAtRoot(listFile, SCREENSHOTS)[0]}/${fileStem(id)}.png`;
}

export function formatReceipt({
  id,
  outcome,
  at,
  kind,
  criteria,
  code,
  screenshot,
  reason,
}: Receipt): string {
  return `${JSON.stringify({ id, outcome, at, kind, criteria, code, screenshot, reason }, null, 2)}\n`;
}

/** `undefined` for text that is no receipt, such as one with conflict markers. That is evidence of nothing. */
export function parseReceipt(text: string): Receipt | undefined {
  let value: unknown;
  try {
    value = JSON.parse(withoutBom(text));
  } catch {
    return undefined;
  }
  if (!isFields(value)) return undefined;
  const { id, outcome, at, criteria, kind = '', code = '', reason = '', screenshot } = value;
  const picture = isFields(screenshot)
    ? [screenshot.file, screenshot.sha256]
    : screenshot === undefined
      ? []
      : [0];
  const isWellFormed = [id, at, criteria, kind, code, reason, ...picture].every(
    (text) => typeof text === 'string',
  );
  return isWellFormed && STATUSES.includes(outcome as FeatureStatus)
    ? (value as unknown as Receipt)
    : undefined;
}

/** Looks up receipts by id. The folder is listed once, since most entries have none. */
export function receiptReader(root: string, listFile: string): (id: string) => Receipt | undefined {
  const folder = join(root, receiptsFolder(listFile));
  const names = new Set(unlessMissing(() => readdirSync(folder)));
  return (id) => {
    const name = `${fileStem(id)}.json`;
    const text = names.has(name) ? unlessMissing(() => readFileSync(`${folder}/${name}`, 'utf8')) : undefined;
    const receipt = text === undefined ? undefined : parseReceipt(text);
    return receipt?.id === id ? receipt : undefined;
  };
}

export interface ReceiptContext {
  /** The entry's receipt from before the change. A new pass cannot rest on it. */
  previous?: Receipt | undefined;
  /** The present SHA-256 of a file, or `undefined` if it is absent, as screenshots that git ignores are. */
  hashOf?: ((file: string) => string | undefined) | undefined;
}

/** Whether a receipt vouches for a pass of this entry as it now reads. Code changed since does not void it. */
export function judgeReceipt(
  feature: Feature,
  receipt: Receipt | undefined,
  context: ReceiptContext = {},
): Finding<Receipt> {
  const reason = receipt ? receiptFault(feature, receipt, context) : 'it has no receipt';
  if (receipt && reason === undefined) return { ok: true, proof: receipt };
  const instead = `Run "spx feature verify ${shellQuote(feature.id)}", and commit the receipt with the list.`;
  return { ok: false, reason: reason as string, instead };
}

function receiptFault(
  feature: Feature,
  receipt: Receipt,
  { previous, hashOf }: ReceiptContext,
): string | undefined {
  const { id, outcome, kind, criteria, code, screenshot } = receipt;
  if (id !== feature.id) return `its receipt is that of ${id}`;
  if (outcome !== 'passed') return `its receipt says ${outcome}`;
  if (criteria !== criteriaDigest(feature)) return 'its wording or check changed after its receipt was made';
  if (kind !== evidenceKind(feature)) return 'its receipt is for another kind of evidence';
  if (!code || (kind === 'screenshot' && !screenshot)) return 'its receipt is incomplete';
  if (previous && formatReceipt(previous) === formatReceipt(receipt))
    return 'its receipt is from an earlier pass';
  if (
    kind === 'screenshot' &&
    screenshot &&
    (hashOf?.(screenshot.file) ?? screenshot.sha256) !== screenshot.sha256
  ) {
    return `${screenshot.file} is not the image that was viewed`;
  }
  return undefined;
}

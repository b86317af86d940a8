/** Stores an outcome: status, stamps, counts, receipt and progress line, as one operation under the lock. */
import { posix } from 'node:path';
import { writeClaim } from '../project/claims';
import { SpxError } from '../project/errors';
import { withLock } from '../project/lock';
import { shellQuote } from '../project/process';
import { timestamp } from '../project/time';
import { type Code, rememberCode } from './evidence/code';
import { formatReceipt, type Receipt, receiptFile, receiptReader, type Screenshot } from './evidence/receipt';
import type { Proof } from './evidence/screenshots';
import { criteriaDigest, STAMP_KEYS } from './list/criteria';
import { setFields } from './list/edit';
import { findFeature, readList } from './list/load';
import { evidenceKind, type Feature, type FeatureStatus, type Fields } from './list/model';
import { statusFields } from './list/vocabulary';
import { FEATURES_LOCK } from './locate';
import { logProgress } from './progress';

export interface Outcome {
  status: FeatureStatus;
  /** The code that was checked or pictured. Absent where the outcome is only declared. */
  code?: Code | undefined;
  screenshot?: Screenshot | undefined;
  reason?: string | undefined;
}

/** Passes `feature` on `proof`, whether or not the file already says so. Takes the lock, and may be called under it. */
export function acceptPass(root: string, listFile: string, feature: Feature, proof: Proof): Receipt {
  return storeOutcome(root, listFile, feature, { status: 'passed', ...proof }, { isNew: true });
}

/**
 * Storing what is already stored changes no byte, and a pass renewed on changed code adds no line to the log.
 * `isNew` says that the list only shows this status because of an edit that is being accepted.
 */
export function storeOutcome(
  root: string,
  listFile: string,
  judged: Feature,
  { status, code, screenshot, reason }: Outcome,
  { isNew = false } = {},
): Receipt {
  return withLock(root, FEATURES_LOCK, () => {
    const list = readList(root, listFile);
    const feature = findFeature(list, judged.id);
    const { id, fields } = feature;
    const criteria = criteriaDigest(feature);
    if (code && criteria !== criteriaDigest(judged)) {
      const hint = `Run "spx feature verify ${shellQuote(id)}" again.`;
      throw new SpxError('SPX_CHANGED', `${id} was edited while it was being verified`, {
        file: listFile,
        hint,
      });
    }

    const previous = receiptReader(root, listFile)(id);
    const kind = code && evidenceKind(feature);
    const receipt = {
      id,
      outcome: status,
      at: timestamp(),
      kind,
      criteria,
      code: code?.digest,
      screenshot,
      reason,
    };
    const changes = statusFields(list, fields, status);
    const isRepeat =
      !isNew &&
      previous?.outcome === status &&
      previous.criteria === criteria &&
      Object.entries(changes).every(([key, value]) => fields[key] === value);
    if (code) rememberCode(root, code);
    if (isRepeat && formatReceipt({ ...receipt, at: previous.at }) === formatReceipt(previous))
      return previous;

    const picture = screenshot && besideList(listFile, screenshot.file);
    const stamps = stampFields(fields, status === 'passed' ? receipt.at : null, picture ?? null);
    const { text } = setFields(list, feature, { ...changes, ...stamps });
    const detail = status === 'passed' ? evidenceLabel(feature, picture) : reason;
    const isNews = !isRepeat || (!code && reason !== previous.reason);
    const writes = [
      () => writeClaim(root, receiptFile(listFile, id), formatReceipt(receipt)),
      () => isNews && logProgress(root, listFile, feature, status, detail),
      () => text === list.text || writeClaim(root, listFile, text),
    ];
    // In this order a kill never leaves a pass without its receipt, nor a finished change without its line.
    for (const write of status === 'passed' ? writes : writes.reverse()) write();
    return receipt;
  });
}

function stampFields(fields: Fields, time: string | null, screenshot: string | null): Fields {
  const stamps = [
    ...STAMP_KEYS.time.map((key) => [key, time] as const),
    ...STAMP_KEYS.screenshot.map((key) => [key, screenshot] as const),
  ];
  // A field of that name that holds anything else, such as `"screenshot": true`, is the list's own.
  const isStamp = (value: unknown): boolean => value === null || typeof value === 'string';
  return Object.fromEntries(stamps.filter(([key, value]) => isStamp(fields[key]) && (value ?? fields[key])));
}

/** A path as the list and its log give it: from the list's folder where it is in there. */
function besideList(listFile: string, file: string): string {
  const folder = `${posix.dirname(listFile)}/`;
  return file.startsWith(folder) ? file.slice(folder.length) : file;
}

function evidenceLabel(feature: Feature, picture: string | undefined): string {
  if (picture !== undefined) return `screenshot: ${picture}`;
  const kind = evidenceKind(feature);
  return `${kind}: ${(feature.verify as Record<string, string> | undefined)?.[kind]}`;
}

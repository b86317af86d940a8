/** Stores outcomes: statuses, stamps, counts, receipts and progress lines, as one operation under the lock. */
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
import { readList } from './list/load';
import { evidenceKind, type Feature, type FeatureList, type FeatureStatus, type Fields } from './list/model';
import { statusFields } from './list/vocabulary';
import { FEATURES_LOCK } from './locate';
import { logProgress, progressLine } from './progress';

export interface Outcome {
  /** The entry as it read when it was judged. */
  feature: Feature;
  status: FeatureStatus;
  /** The code that was checked or pictured. Absent where the outcome is only declared. */
  code?: Code | undefined;
  screenshot?: Screenshot | undefined;
  reason?: string | undefined;
  /** The list only shows this status because of an edit that is being accepted. */
  isNew?: boolean | undefined;
}

/** What storing one outcome takes. */
interface Plan {
  feature: Feature;
  receipt: Receipt;
  changes: Fields;
  line: string | undefined;
}

/** Passes `feature` on `proof`, whether or not the file already says so. Takes the lock, and may be called under it. */
export function acceptPass(root: string, listFile: string, feature: Feature, proof: Proof): void {
  storeOutcomes(root, listFile, [{ feature, status: 'passed', ...proof, isNew: true }]);
}

/**
 * Stores each outcome whose entry still reads as it did, then throws if one does not. Storing what is already
 * stored changes no byte, and a pass renewed on changed code adds no line to the log.
 */
export function storeOutcomes(root: string, listFile: string, outcomes: readonly Outcome[]): void {
  withLock(root, FEATURES_LOCK, () => {
    const list = readList(root, listFile);
    const receiptOf = receiptReader(root, listFile);
    let edited: string | undefined;
    const plans: Plan[] = [];
    for (const outcome of outcomes) {
      const feature = list.byId.get(outcome.feature.id);
      if (!feature || (outcome.code && criteriaDigest(feature) !== criteriaDigest(outcome.feature))) {
        edited ??= outcome.feature.id;
        continue;
      }
      const plan = planOutcome(list, { ...outcome, feature }, receiptOf(feature.id));
      if (plan) plans.push(plan);
    }
    for (const code of new Set(outcomes.flatMap((outcome) => outcome.code ?? []))) rememberCode(root, code);
    if (plans.length > 0) carryOut(root, list, plans);
    if (edited === undefined) return;
    const hint = `Run "spx feature verify ${shellQuote(edited)}" again.`;
    throw new SpxError('SPX_CHANGED', `${edited} was edited while it was being verified`, {
      file: listFile,
      hint,
    });
  });
}

/** `undefined` if all of it is stored already. */
function planOutcome(list: FeatureList, outcome: Outcome, previous: Receipt | undefined): Plan | undefined {
  const { feature, status, code, screenshot, reason, isNew } = outcome;
  const { id, fields } = feature;
  const [criteria, kind] = [criteriaDigest(feature), code && evidenceKind(feature)];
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
  if (isRepeat && formatReceipt({ ...receipt, at: previous.at }) === formatReceipt(previous))
    return undefined;

  const picture = screenshot && besideList(list.file, screenshot.file);
  const stamps = stampFields(fields, status === 'passed' ? receipt.at : null, picture ?? null);
  const detail = status === 'passed' ? evidenceLabel(feature, picture) : reason;
  const isNews = !isRepeat || (!code && reason !== previous.reason);
  const line = isNews ? progressLine(feature, status, detail) : undefined;
  return { feature, receipt, changes: { ...changes, ...stamps }, line };
}

/** In this order a kill never leaves a pass without its receipt, nor a finished change without its line. */
function carryOut(root: string, list: FeatureList, plans: readonly Plan[]): void {
  const { text } = setFields(list, new Map(plans.map(({ feature, changes }) => [feature, changes])));
  const writeReceipts = (ofPasses: boolean): void => {
    for (const { receipt } of plans) {
      if ((receipt.outcome === 'passed') === ofPasses)
        writeClaim(root, receiptFile(list.file, receipt.id), formatReceipt(receipt));
    }
  };
  writeReceipts(true);
  logProgress(
    root,
    list.file,
    plans.flatMap(({ line }) => line ?? []),
  );
  if (text !== list.text) writeClaim(root, list.file, text);
  writeReceipts(false);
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

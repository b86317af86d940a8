/** The guard's rules for a feature list, with committed receipts as the evidence. Pure. */
import { formatReceipt, type Receipt } from '../features/evidence/receipt';
import { criteriaDigest, isSameValue } from '../features/list/criteria';
import { evidenceKind, type Feature, type FeatureList } from '../features/list/model';
import { keysClaimingPass } from '../features/list/vocabulary';
import { type EntryVerdict, type Finding, judgeChange, type Refusal } from '../features/rules/judge';
import { pairEntries } from '../features/rules/pair';
import type { Judgement, Place } from './findings';

export interface ListAudit {
  before: FeatureList | undefined;
  after: FeatureList | undefined;
  receiptBefore: (id: string) => Receipt | undefined;
  receiptAfter: (id: string) => Receipt | undefined;
  /** Whether the entry's present receipt holds. `previous` is one that a new pass cannot rest on. */
  prove: (feature: Feature, previous: Receipt | undefined) => Finding<Receipt>;
  placeOf: (feature: Feature) => Place;
}

export interface ListJudgement extends Judgement {
  /** The passes that the branch made or renewed, and whose receipts hold. */
  proven: { feature: Feature; receipt: Receipt }[];
  /** The entries that claim a pass on evidence or terms that the base has not seen. */
  touched: Set<Feature>;
}

export function claimsPass({ fields }: Feature): boolean {
  return keysClaimingPass(fields).length > 0;
}

export function judgeEntries(audit: ListAudit): ListJudgement {
  const { before, after, placeOf } = audit;
  const judgement: ListJudgement = { violations: [], review: [], proven: [], touched: new Set() };
  // Receipts are asked for below: the guard asks for none once the terms have changed, and `--accept` allows that.
  const verdicts = judgeChange({
    before,
    after,
    committed: before,
    evidence: () => ({ ok: true, proof: true }),
  });
  const newPasses = new Set<Feature | undefined>();
  for (const verdict of verdicts) {
    judgeTerms(verdict, audit, judgement);
    if (verdict.proof ?? verdict.refusals.some(({ rule }) => rule === 'unproven-pass'))
      newPasses.add(verdict.after);
  }

  const origins = pairEntries(after?.features ?? [], before?.features ?? []);
  for (const feature of after?.features.filter(claimsPass) ?? []) {
    const origin = origins.get(feature);
    const [previous, receipt] = [origin && audit.receiptBefore(origin.id), audit.receiptAfter(feature.id)];
    const isReworded =
      origin !== undefined && origin !== feature && criteriaDigest(origin) !== criteriaDigest(feature);
    const isNew = newPasses.has(feature);
    // Rewording is a finding of its own, and an entry that is renamed leaves its receipt behind.
    const hasOtherReceipt = !isSameReceipt(previous, receipt) && !(isReworded && !receipt);
    if (isNew || hasOtherReceipt || isReworded) judgement.touched.add(feature);
    if (!isNew && !hasOtherReceipt) continue;

    const finding = audit.prove(feature, isNew ? previous : undefined);
    if (finding.ok) judgement.proven.push({ feature, receipt: finding.proof });
    else {
      const message = `${feature.id} is marked as passed, but ${finding.reason}.`;
      judgement.violations.push({
        rule: 'unproven-pass',
        ...placeOf(feature),
        message,
        instead: finding.instead,
      });
    }
  }
  return judgement;
}

function isSameReceipt(a: Receipt | undefined, b: Receipt | undefined): boolean {
  return a === b || (a && formatReceipt(a)) === (b && formatReceipt(b));
}

function judgeTerms(verdict: EntryVerdict, audit: ListAudit, { violations, review }: Judgement): void {
  const { id, before, after, refusals } = verdict;
  if (!after) {
    const file = (audit.after ?? audit.before)?.file ?? '';
    violations.push({ rule: 'entry-removed', file, id, message: `${id} was removed: ${before?.name}` });
    return;
  }
  const ofTerms = refusals.filter(({ rule }) => rule !== 'unproven-pass');
  if (before && ofTerms.length > 0) {
    const message = `${id} was reworded: ${describeRewording(before, after, ofTerms)}.`;
    violations.push({ rule: 'entry-reworded', ...audit.placeOf(after), message });
  } else if (after.verify && !isSameValue(before?.verify, after.verify)) {
    // Only a person may write a command, and a commit does not say who did. A new entry weakens no promise.
    const message = `${id} has a new ${evidenceKind(after)} check: ${shown(after.verify)}.`;
    review.push({ ...audit.placeOf(after), message });
  }
  if (before?.status === 'passed' && after.status !== 'passed')
    review.push({ ...audit.placeOf(after), message: `${id} had passed, and is now ${after.status}.` });
}

function describeRewording(before: Feature, after: Feature, refusals: Refusal[]): string {
  const change = (key: string): string =>
    `${JSON.stringify(key)} went from ${shown(before.fields[key])} to ${shown(after.fields[key])}`;
  return refusals.flatMap(({ fields }) => fields.map(change)).join('; ');
}

const LONGEST_VALUE = 200;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** What an agent may do to the entries of a list. Pure: the hooks and the audit bring their own evidence. */
import { shellQuote } from '../../project/process';
import { isCriterion, isSameValue, OUTCOME_KEYS, STAMPS } from '../list/criteria';
import { evidenceKind, type Feature, type FeatureList, type Fields, own } from '../list/model';
import { keysClaimingPass } from '../list/vocabulary';
import { pairEntries } from './pair';

/** Whether an entry's pass has its evidence. `Proof` is whatever the caller needs to accept it afterwards. */
export type Finding<Proof> = { ok: true; proof: Proof } | { ok: false; reason: string; instead: string };

export interface Refusal {
  rule: 'unproven-pass' | 'removed' | 'reworded' | 'verify-changed';
  /** A sentence that names the entry. */
  reason: string;
  /** What to do instead. */
  instead: string;
  /** The fields to put back. None where the whole entry is missing. */
  fields: string[];
}

export interface EntryVerdict<Proof = unknown> {
  id: string;
  /** Absent for an added entry. */
  before: Feature | undefined;
  /** Absent for a removed entry. */
  after: Feature | undefined;
  /** Empty if the change is allowed. */
  refusals: Refusal[];
  /** Present for an allowed new pass, which the caller must then accept. */
  proof?: Proof;
}

export interface ListChange<Proof> {
  /** `undefined` if there was no list. */
  before: FeatureList | undefined;
  /** `undefined` if there is no list any more. */
  after: FeatureList | undefined;
  /** The list in the last commit, if it is there. An audit gives the base as both `before` and `committed`. */
  committed: FeatureList | undefined;
  /** Asked only about entries that claim a new pass, as they are after the change. */
  evidence: (feature: Feature) => Finding<Proof>;
}

/** A verdict for each entry that changed, appeared or went. Moving an entry is no change. */
export function judgeChange<Proof>(change: ListChange<Proof>): EntryVerdict<Proof>[] {
  const earlier = change.before?.features ?? [];
  const later = change.after?.features ?? [];
  const became = pairEntries(earlier, later);
  const committedAs = pairEntries(earlier, change.committed?.features ?? []);
  const kept = new Set(became.values());
  const verdicts: EntryVerdict<Proof>[] = [];
  for (const before of earlier) {
    const after = became.get(before);
    const committed = committedAs.get(before);
    if (!after) {
      verdicts.push({ id: before.id, before, after, refusals: judgeRemoval(before, committed) });
    } else if (!isSameValue(before.fields, after.fields)) {
      verdicts.push(judgeEntry(before, after, committed, change.evidence));
    }
  }
  for (const after of later.filter((feature) => !kept.has(feature))) {
    verdicts.push(judgeEntry(undefined, after, undefined, change.evidence));
  }
  return verdicts;
}

function judgeRemoval({ id, verify }: Feature, committed: Feature | undefined): Refusal[] {
  // Removing an entry and adding it again would otherwise be a way to shed its check.
  if (!committed && !verify) return [];
  const reason = `${id} ${committed ? 'is committed' : 'has a "verify"'}, so only a person may remove it.`;
  return [{ rule: 'removed', reason, instead: `Keep it. ${wayOut(id)}`, fields: [] }];
}

function judgeEntry<Proof>(
  before: Feature | undefined,
  after: Feature,
  committed: Feature | undefined,
  evidence: ListChange<Proof>['evidence'],
): EntryVerdict<Proof> {
  const id = before?.id ?? after.id;
  const changed = changedKeys(before?.fields ?? {}, after.fields);
  const refusals = [
    before && judgeWording(before, after, committed, changed),
    judgeVerify(id, before, after),
  ].filter((refusal) => refusal !== undefined);
  const verdict = { id, before, after, refusals };
  if (!claimsNewPass(before, after, changed)) return verdict;

  // Evidence for terms that are about to be put back is evidence for nothing.
  const finding: Finding<Proof> =
    refusals.length > 0
      ? { ok: false, reason: 'its terms changed in the same edit', instead: 'Prove it as it is written.' }
      : evidence(after);
  if (finding.ok) return { ...verdict, proof: finding.proof };
  const claim =
    before?.status === 'passed' ? 'have its pass dated or illustrated anew' : 'be marked as passed';
  refusals.push({
    rule: 'unproven-pass',
    reason: `${id} cannot ${claim}: ${finding.reason}.`,
    instead: finding.instead,
    fields: changed.filter((key) => OUTCOME_KEYS.includes(key)),
  });
  return verdict;
}

function claimsNewPass(before: Feature | undefined, after: Feature, changed: string[]): boolean {
  if (before?.status === 'passed')
    return after.status === 'passed' && changed.some((key) => STAMPS.includes(key));
  const claimedBefore = keysClaimingPass(before?.fields ?? {});
  // One key of two is enough to mislead a program that reads only that one.
  return (
    after.status === 'passed' || keysClaimingPass(after.fields).some((key) => !claimedBefore.includes(key))
  );
}

function judgeWording(
  before: Feature,
  after: Feature,
  committed: Feature | undefined,
  changed: string[],
): Refusal | undefined {
  const { id } = before;
  const reworded = changed.filter((key) => key !== 'verify' && isCriterion(key));
  const quoted = (keys: string[]): string => keys.map((key) => JSON.stringify(key)).join(', ');
  const isAsCommitted = (key: string): boolean =>
    isSameValue(own(after.fields, key), own(committed?.fields, key));
  if (committed && !reworded.every(isAsCommitted)) {
    const reason = `${id} is committed, so only a person may change its ${quoted(reworded)}.`;
    const instead = `Put remarks in "notes", or add a new entry. ${wayOut(id)}`;
    return { rule: 'reworded', reason, instead, fields: reworded };
  }
  const keepsClaim = keysClaimingPass(before.fields).length > 0 && keysClaimingPass(after.fields).length > 0;
  if (reworded.length === 0 || !keepsClaim) return undefined;
  const reason = `${id} passed as it was worded, so its ${quoted(reworded)} cannot change while it is passed.`;
  const instead = `Run "spx feature reopen ${shellQuote(id)}", reword it, then prove it again.`;
  return { rule: 'reworded', reason, instead, fields: reworded };
}

function judgeVerify(id: string, before: Feature | undefined, after: Feature): Refusal | undefined {
  if (isSameValue(before?.verify, after.verify)) return undefined;
  const refusal = { rule: 'verify-changed' as const, fields: ['verify'] };
  if (before?.verify) {
    const reason = `Only a person may change or remove the "verify" of ${id}.`;
    return { ...refusal, reason, instead: `Make the code meet the check as it is. ${wayOut(id)}` };
  }
  const kind = evidenceKind(after);
  if (kind === 'node' || kind === 'url') return undefined;
  const reason = `Only a person may give ${id} a "verify" of the kind "${kind}".`;
  return {
    ...refusal,
    reason,
    instead: 'Use {"node": PATH} or {"url": URL, "steps": [...]}, or leave it out.',
  };
}

function wayOut(id: string): string {
  return `If it cannot be done, run: spx feature block ${shellQuote(id)} --reason "..."`;
}

function changedKeys(before: Fields, after: Fields): string[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].filter((key) => !isSameValue(own(before, key), own(after, key)));
}

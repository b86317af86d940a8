/** Where each entry stands: its status in the documented words, and how good its evidence still is. */
import type { Project } from '../project/project';
import { type Receipt, receiptReader } from './evidence/receipt';
import type { Feature, FeatureList, FeatureStatus } from './list/model';
import { plainWord } from './list/vocabulary';

export interface Standing {
  feature: Feature;
  status: FeatureStatus;
  /** Why it failed or is blocked, where that was given. */
  reason: string | undefined;
  /** Dependencies that have not passed. */
  waitsFor: string[];
  receipt: () => Receipt | undefined;
}

const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low'];

export function standingsOf({ root }: Project, list: FeatureList): Standing[] {
  const receiptOf = receiptReader(root, list.file);
  return list.features.map((feature) => {
    const { id, fields, dependsOn } = feature;
    if (feature.status === 'passed') {
      // Read on demand, since `next` needs no receipt of a pass.
      let read: Receipt | undefined;
      const receipt = (): Receipt | undefined => (read ??= receiptOf(id));
      return { feature, status: 'passed', reason: undefined, waitsFor: [], receipt };
    }
    const receipt = receiptOf(id);
    // `passes: false` cannot tell pending from failed or blocked.
    const isRefined = receipt && receipt.outcome !== 'passed' && typeof fields.status !== 'string';
    const status = isRefined ? receipt.outcome : feature.status;
    const reason = receipt?.outcome === status ? receipt.reason : undefined;
    const waitsFor = dependsOn.filter((other) => list.byId.get(other)?.status !== 'passed');
    return { feature, status, reason, waitsFor, receipt: () => receipt };
  });
}

/** The entry to work on: of those that are open and wait for nothing, the most urgent, then the first. */
export function pickNext(standings: readonly Standing[]): Standing | undefined {
  const isStarted = ({ fields: { status } }: Feature): number =>
    Number(typeof status === 'string' && plainWord(status) === 'in_progress');
  const precedes = (a: Feature, b: Feature): boolean =>
    (rank(a) - rank(b) || isStarted(b) - isStarted(a)) < 0;
  let best: Standing | undefined;
  for (const standing of standings) {
    const isReady = ['pending', 'failed'].includes(standing.status) && standing.waitsFor.length === 0;
    if (isReady && (!best || precedes(standing.feature, best.feature))) best = standing;
  }
  return best;
}

/** Lower comes first: `1`, `"P1"` and `"high"` are alike. An entry without a priority comes last. */
function rank({ fields: { priority } }: Feature): number {
  if (typeof priority === 'number') return priority;
  if (typeof priority !== 'string') return Number.MAX_VALUE;
  const word = priority.trim().toLowerCase();
  if (PRIORITY_WORDS.includes(word)) return PRIORITY_WORDS.indexOf(word);
  return /^p?\d+$/.test(word) ? Number(word.replace('p', '')) : Number.MAX_VALUE;
}

/** A receipt is one finding, so it is never mixed from two. Pure. */
import { parseReceipt } from '../../features/evidence/receipt';
import { later, type Merged, type Versions } from './sides';

/** Of two receipts that say the same of the same wording, the later one stands. `undefined` for other JSON. */
export function mergeReceipts(texts: Versions<string>): Merged | undefined {
  const [ours, theirs] = [parseReceipt(texts.ours), parseReceipt(texts.theirs)];
  if (!ours && !theirs) return undefined;
  if (ours && theirs && ours.outcome === theirs.outcome && ours.criteria === theirs.criteria) {
    const text = texts[later(ours.at, theirs.at)];
    return { ours: text, theirs: text, notes: [] };
  }
  const note = 'the two sides disagree. Keep one side whole, then verify the entry again.';
  return { ours: texts.ours, theirs: texts.theirs, notes: [note] };
}

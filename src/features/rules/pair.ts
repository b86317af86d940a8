import { criteriaDigest, STEP_KEYS } from '../list/criteria';
import type { Feature } from '../list/model';

type Likeness = (feature: Feature) => string | undefined;

const fieldLikeness =
  (key: string): Likeness =>
  ({ fields }) => {
    const source = JSON.stringify(fields[key] ?? '');
    return source.length > '""'.length ? source : undefined;
  };

/** From the surest sign that two entries are the same one to the weakest. */
const LIKENESSES: Likeness[] = [
  ({ id }) => id,
  criteriaDigest,
  ({ name }) => name,
  ...['description', ...STEP_KEYS, 'verify'].map(fieldLikeness),
];

/**
 * For each entry of `earlier`, the entry of `later` that it became, if any. Position plays no part, and an
 * entry whose id changed is still recognised, so that a renaming is judged and put back as what it is.
 */
export function pairEntries(earlier: readonly Feature[], later: readonly Feature[]): Map<Feature, Feature> {
  const pairs = new Map<Feature, Feature>();
  const unpaired = new Set(later);
  for (const likenessOf of LIKENESSES) {
    if (pairs.size === earlier.length || unpaired.size === 0) break;
    const candidates = new Map([...unpaired].reverse().map((feature) => [likenessOf(feature), feature]));
    candidates.delete(undefined);
    for (const feature of earlier) {
      const match = pairs.has(feature) ? undefined : candidates.get(likenessOf(feature));
      if (match && unpaired.delete(match)) pairs.set(feature, match);
    }
  }
  return pairs;
}

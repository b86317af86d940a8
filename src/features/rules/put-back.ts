import type { Node } from 'jsonc-parser';
import { SpxError } from '../../project/errors';
import { isSameValue } from '../list/criteria';
import { entriesNode, withEntries, withRightCounts } from '../list/edit';
import { sourceOf, valueNode, withFields } from '../list/json-edit';
import type { Feature, FeatureList } from '../list/model';
import { keysClaimingPass, statusFields } from '../list/vocabulary';
import { pairEntries } from './pair';
import type { EntryVerdict } from './judge';

/**
 * The text of `after` with each refused field and entry as it was in `before`, right counts, and all else
 * kept. An added entry stays, without the pass or the check that was refused.
 */
export function putBack(
  before: FeatureList | undefined,
  after: FeatureList,
  verdicts: readonly EntryVerdict[],
): string {
  const refused = verdicts.filter(({ refusals }) => refusals.length > 0);
  if (refused.length === 0) return withRightCounts(after).text;
  try {
    const mended = mend(before ?? after, after, refused);
    // Where nothing of the change is left, nor is the layout that the tool behind it imposed.
    return before && isSameValue(contentOf(mended), contentOf(withRightCounts(before)))
      ? before.text
      : mended.text;
  } catch (error) {
    // What came back can clash with what was allowed, as when it closes a dependency cycle.
    if (before && error instanceof SpxError) return before.text;
    throw error;
  }
}

function mend(before: FeatureList, after: FeatureList, refused: readonly EntryVerdict[]): FeatureList {
  const earlierNodes = entriesNode(before).children ?? [];
  const earlierNode = (feature: Feature): Node => earlierNodes[feature.index] as Node;
  const array = entriesNode(after);
  const nodes = array.children ?? [];
  // One slot before the first entry and one for each: a removed entry returns behind the one that it followed.
  const slots = [[], ...nodes.map((node) => [sourceOf(after.text, node)])];

  for (const verdict of refused) {
    if (!verdict.after) continue;
    const keys = verdict.refusals.flatMap(({ fields }) => fields);
    const changes = verdict.before
      ? earlierSources(before.text, earlierNode(verdict.before), keys)
      : unclaimedSources(after, verdict.after, keys);
    slots[verdict.after.index + 1] = [withFields(after.text, nodes[verdict.after.index] as Node, changes)];
  }

  const removed = new Set(refused.filter((verdict) => !verdict.after).map((verdict) => verdict.before));
  const became = pairEntries(before.features, after.features);
  let slot = 0;
  for (const feature of before.features) {
    if (removed.has(feature)) slots[slot]?.push(sourceOf(before.text, earlierNode(feature)));
    else slot = (became.get(feature)?.index ?? slot - 1) + 1;
  }
  return withEntries(after, array, slots.flat());
}

function earlierSources(text: string, entry: Node, keys: string[]): Map<string, string | undefined> {
  return new Map(
    keys.map((key) => {
      const value = valueNode(entry, key);
      return [key, value && sourceOf(text, value)];
    }),
  );
}

function unclaimedSources(
  list: FeatureList,
  { fields }: Feature,
  keys: string[],
): Map<string, string | undefined> {
  const sources = new Map(keys.map((key) => [key, key === 'verify' ? undefined : 'null']));
  if (keysClaimingPass(fields).some((key) => sources.has(key))) {
    const pending = Object.entries(statusFields(list, fields, 'pending'));
    for (const [key, value] of pending) sources.set(key, JSON.stringify(value));
  }
  return sources;
}

function contentOf({ entriesKey, header, features }: FeatureList): unknown {
  return [entriesKey, header, features.map(({ fields }) => fields)];
}

/** Merges a feature list by entry. It keeps our layout, and each entry's own bytes. Pure. */
import type { Node } from 'jsonc-parser';
import { isSameValue } from '../../features/list/criteria';
import { entriesNode, withEntries } from '../../features/list/edit';
import { syntaxTree } from '../../features/list/json';
import { replaceNode, sourceOf, valueNode, withFields } from '../../features/list/json-edit';
import { type Feature, type FeatureList, type Fields, isFields, own } from '../../features/list/model';
import { pairEntries } from '../../features/rules/pair';
import { remember } from '../../project/collections';
import { SpxError } from '../../project/errors';
import { keysOf, mergeEntry } from './entry';
import { later, mapVersions, type Merged, type Side, type Versions, winner } from './sides';

/** One entry through the three versions. */
type Lineage = Partial<Versions<Feature>>;

/** An entry's source in each of the two results. Absent where it is removed. */
type Sources = Record<Side, string | undefined> & { note?: string };

/** A value with the text that it was read from. */
interface Located {
  text: string;
  node: Node;
}

const SIDES = ['ours', 'theirs'] as const;

export function mergeLists(lists: Versions<FeatureList>): Merged {
  const unjoined = (note: string): Merged => ({
    ours: lists.ours.text,
    theirs: lists.theirs.text,
    notes: [note],
  });
  if (lists.ours.entriesKey !== lists.theirs.entriesKey)
    return unjoined('the two sides keep their entries under different keys.');

  const orders = traceEntries(lists);
  const nodes = { ours: entriesNode(lists.ours), theirs: entriesNode(lists.theirs) };
  const locate = (side: Side, { index }: Feature): Located => ({
    text: lists[side].text,
    node: nodes[side].children?.[index] as Node,
  });
  const lineages = new Set([...orders.ours, ...orders.theirs]);
  const sources = new Map([...lineages].map((lineage) => [lineage, entrySources(lineage, locate)]));
  const notes = [...sources.values()].flatMap(({ note }) => note ?? []);
  const orderSide = winner(sharedOrders(orders));
  if (!orderSide) notes.push('both sides reordered the entries.');

  const text = (preferred: Side): string => {
    const list = { ...lists.ours, text: withMergedHeader(lists, preferred) };
    const order = interleave(orders, orderSide ?? preferred);
    const entries = order.flatMap((lineage) => sources.get(lineage)?.[preferred] ?? []);
    return withEntries(list, list.text === lists.ours.text ? nodes.ours : entriesNode(list), entries).text;
  };
  try {
    return { ours: text('ours'), theirs: text('theirs'), notes };
  } catch (error) {
    // Changes that are sound apart can clash together, as when they close a dependency cycle.
    if (!(error instanceof SpxError)) throw error;
    return unjoined(`the two sides do not fit together: ${error.message}.`);
  }
}

/** Each version's entries in its own order. An entry is the same object in all of them. */
function traceEntries(lists: Versions<FeatureList>): Versions<Lineage[]> {
  const base = lists.base?.features ?? [];
  const inherited = new Map(base.map((feature): [Feature, Lineage] => [feature, { base: feature }]));
  const added = new Map<string, Lineage>();
  const [ours = [], theirs = []] = SIDES.map((side) => {
    const pairs = pairEntries(base, lists[side].features);
    const origins = new Map([...pairs].map(([earlier, feature]) => [feature, inherited.get(earlier)]));
    return lists[side].features.map((feature) =>
      Object.assign(origins.get(feature) ?? remember(added, feature.id, () => ({})), { [side]: feature }),
    );
  });
  return { base: [...inherited.values()], ours, theirs };
}

/** The order in which each version has the entries that all three have. */
function sharedOrders(orders: Versions<Lineage[]>): Versions<number[]> {
  return mapVersions(orders, (order) =>
    order.flatMap(({ base, ours, theirs }) => (base && ours && theirs ? base.index : [])),
  );
}

/** One side's order, with each entry that only the other has behind the one that it followed there. */
function interleave(orders: Versions<Lineage[]>, leader: Side): Lineage[] {
  const led = new Set(orders[leader]);
  const followers = new Map<Lineage | undefined, Lineage[]>();
  let anchor: Lineage | undefined;
  for (const lineage of orders[leader === 'ours' ? 'theirs' : 'ours']) {
    if (led.has(lineage)) anchor = lineage;
    else remember(followers, anchor, () => []).push(lineage);
  }
  const order: Lineage[] = [];
  let waiting = followers.get(undefined) ?? [];
  for (const lineage of led) {
    // Where both sides added entries in one place, the leader's come first.
    if (lineage.ours && lineage.theirs) {
      order.push(...waiting);
      waiting = followers.get(lineage) ?? [];
    }
    order.push(lineage);
  }
  return [...order, ...waiting];
}

function entrySources(lineage: Lineage, locate: (side: Side, feature: Feature) => Located): Sources {
  const { base, ours, theirs } = lineage;
  const located = { ours: ours && locate('ours', ours), theirs: theirs && locate('theirs', theirs) };
  const sourceAt = (side: Side): string | undefined =>
    located[side] && sourceOf(located[side].text, located[side].node);
  const clean = (source: string | undefined): Sources => ({ ours: source, theirs: source });
  const conflict = (cause: string): Sources => ({
    ours: sourceAt('ours'),
    theirs: sourceAt('theirs'),
    note: `${(ours ?? theirs)?.id} ${cause}.`,
  });

  const side = winner({ base: base?.fields, ours: ours?.fields, theirs: theirs?.fields });
  if (side) return clean(sourceAt(side));
  if (!base) return conflict('was added on both sides. To keep both entries, give one another id');
  if (!ours || !theirs || !located.ours || !located.theirs)
    return conflict('was removed on one side and changed on the other');
  const merged = mergeEntry({ base: base.fields, ours: ours.fields, theirs: theirs.fields });
  if ('conflict' in merged) return conflict(merged.conflict);
  const from = located.theirs;
  const changes = new Map(merged.taken.map((key) => [key, fieldSource(from, key)]));
  return clean(withFields(located.ours.text, located.ours.node, changes));
}

/** Our text, with the fields around the entries merged. The counts among them are worked out afterwards. */
function withMergedHeader(lists: Versions<FeatureList>, preferred: Side): string {
  const headers = mapVersions(lists, ({ header }) => header);
  if (isSameValue(headers.base, headers.theirs)) return lists.ours.text;
  const [ours, theirs] = SIDES.map((side) => ({
    text: lists[side].text,
    node: syntaxTree(lists[side].text),
  })) as [Located, Located];
  return replaceNode(ours.text, ours.node, mergeObject(headers, { ours, theirs }, preferred));
}

function mergeObject(objects: Versions<Fields>, located: Record<Side, Located>, preferred: Side): string {
  const changes = new Map<string, string | undefined>();
  for (const key of keysOf(objects)) {
    const values = mapVersions(objects, (fields) => own(fields, key));
    const { base, ours, theirs } = values;
    const side = winner(values);
    if (!side && isFields(ours) && isFields(theirs)) {
      const inner = (at: Side): Located => ({
        ...located[at],
        node: valueNode(located[at].node, key) as Node,
      });
      const nested = { base: isFields(base) ? base : undefined, ours, theirs };
      changes.set(key, mergeObject(nested, { ours: inner('ours'), theirs: inner('theirs') }, preferred));
    } else if ((side ?? laterUpdate(key, ours, theirs) ?? preferred) === 'theirs') {
      changes.set(key, fieldSource(located.theirs, key));
    }
  }
  return withFields(located.ours.text, located.ours.node, changes);
}

/** Both sides move a field such as `lastUpdated` whenever they touch the list. */
function laterUpdate(key: string, ours: unknown, theirs: unknown): Side | undefined {
  const areDates = [ours, theirs].every(
    (value) => typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value),
  );
  return areDates && /updated|modified|^last/i.test(key) ? later(ours, theirs) : undefined;
}

function fieldSource({ text, node }: Located, key: string): string | undefined {
  const value = valueNode(node, key);
  return value && sourceOf(text, value);
}

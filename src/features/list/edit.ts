/** Changes to a list's text. Each returns the new list, parsed again, so nothing invalid can be written. */
import type { Node } from 'jsonc-parser';
import { syntaxTree } from './json';
import { formatMember, replaceNode, sourceOf, valueNode, withFields, withMembers } from './json-edit';
import { countStatuses, type Feature, type FeatureList, type Fields, isFields } from './model';
import { parseList } from './parse';
import { meaningOf, plainWord } from './vocabulary';

const COUNT_HOLDERS = ['metadata', 'meta', 'summary'];
const COUNTED_NOUN = /^(tests|features|stories)_|_(tests|features|stories|count)$/;

export function entriesNode({ text, entriesKey }: FeatureList): Node {
  const tree = syntaxTree(text);
  return entriesKey === undefined ? tree : (valueNode(tree, entriesKey) as Node);
}

/** Sets fields of some entries, and the counts with them. */
export function setFields(list: FeatureList, changes: ReadonlyMap<Feature, Fields>): FeatureList {
  const edits = [...changes]
    .map(([{ index, fields }, wanted]) => ({ index, sources: changedSources(fields, wanted) }))
    .filter(({ sources }) => sources.size > 0);
  if (edits.length === 0) return withRightCounts(list);
  const array = entriesNode(list);
  const nodes = array.children ?? [];
  const entries = nodes.map((node) => sourceOf(list.text, node));
  for (const { index, sources } of edits)
    entries[index] = withFields(list.text, nodes[index] as Node, sources);
  return withEntries(list, array, entries);
}

export function appendEntry(list: FeatureList, fields: Fields): FeatureList {
  const array = entriesNode(list);
  const present = (array.children ?? []).map((entry) => sourceOf(list.text, entry));
  return withEntries(list, array, [...present, formatMember(list.text, array, fields)]);
}

/** Replaces the entries, whose node is `array`, with these JSON sources. */
export function withEntries(list: FeatureList, array: Node, sources: readonly string[]): FeatureList {
  const text = replaceNode(list.text, array, withMembers(list.text, array, sources));
  return withRightCounts(parseList(text, list.file));
}

/** Corrects the counts that the list keeps in `metadata`. It adds none. */
export function withRightCounts(list: FeatureList): FeatureList {
  let { text } = list;
  for (const holder of COUNT_HOLDERS) {
    const stored = list.header[holder];
    if (!isFields(stored)) continue;
    const changes = changedSources(stored, rightCounts(list.features, stored));
    if (changes.size === 0) continue;
    const node = valueNode(syntaxTree(text), holder) as Node;
    text = replaceNode(text, node, withFields(text, node, changes));
  }
  return text === list.text ? list : parseList(text, list.file);
}

function rightCounts(features: readonly Feature[], stored: Fields): Fields {
  const keys = Object.keys(stored).filter((key) => typeof stored[key] === 'number');
  const wordOf = (key: string): string => plainWord(key).replace(COUNTED_NOUN, '');
  const words = keys.map(wordOf);
  const counts = countStatuses(features);
  const wordsUsed = features.flatMap(({ fields: { status } }) =>
    typeof status === 'string' ? plainWord(status) : [],
  );
  const usesOf = (word: string): number => wordsUsed.filter((used) => used === word).length;

  const countFor = (word: string): number | undefined => {
    if (word === 'total') return features.length;
    if (word === 'in_progress') return usesOf(word);
    const status = meaningOf(word);
    if (!status) return undefined;
    // With `passes` alone, "failing" is the other half of "passing".
    const isOtherHalf = wordsUsed.length === 0 && !words.some((other) => meaningOf(other) === 'pending');
    if (status === 'failed' && isOtherHalf) return counts.pending;
    const countedApart = words.filter((other) => other !== word && meaningOf(other) === status);
    return countedApart.reduce((rest, other) => rest - usesOf(other), counts[status]);
  };
  return Object.fromEntries(keys.map((key) => [key, countFor(wordOf(key)) ?? stored[key]]));
}

function changedSources(present: Fields, wanted: Fields): Map<string, string> {
  const changed = Object.entries(wanted).filter(([key, value]) => present[key] !== value);
  return new Map(changed.map(([key, value]) => [key, JSON.stringify(value)]));
}

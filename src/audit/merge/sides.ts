/** What the merge rules have in common. Pure. */
import { isSameValue } from '../../features/list/criteria';

export type Side = 'ours' | 'theirs';

/** The versions that git hands a driver. `base` is absent where both sides added the thing. */
export interface Versions<Value> {
  base: Value | undefined;
  ours: Value;
  theirs: Value;
}

/**
 * A file merged twice: once with each conflict settled our way, and once their way. Equal texts are a clean
 * merge. Otherwise the lines that differ get markers, so that keeping either side leaves a valid file.
 */
export interface Merged extends Record<Side, string> {
  /** What the person who merges should know. */
  notes: string[];
}

/** The side whose value stands, or `undefined` where both changed it in different ways. */
export function winner({ base, ours, theirs }: Versions<unknown>): Side | undefined {
  if (isSameValue(base, theirs) || isSameValue(ours, theirs)) return 'ours';
  return isSameValue(base, ours) ? 'theirs' : undefined;
}

export function mapVersions<From, To>(versions: Versions<From>, map: (value: From) => To): Versions<To> {
  const { base, ours, theirs } = versions;
  return { base: base === undefined ? undefined : map(base), ours: map(ours), theirs: map(theirs) };
}

/** The side with the later time. Ours, unless both are times. */
export function later(ours: unknown, theirs: unknown): Side {
  return Date.parse(String(theirs)) > Date.parse(String(ours)) ? 'theirs' : 'ours';
}

export const STATUSES = ['passed', 'failed', 'blocked', 'pending'] as const;
export type FeatureStatus = (typeof STATUSES)[number];

export type Fields = Record<string, unknown>;

export type Step =
  | { goto: string }
  | { click: string }
  | { fill: string; value: string }
  | { select: string; value: string }
  | { press: string; in?: string }
  | { expect: string; in?: string }
  | { absent: string; in?: string }
  | { visible: string };

export type Verify =
  | { run: string; timeout?: number }
  | { node: string }
  | { scenario: string }
  | { url: string; steps?: Step[]; timeout?: number };

export type EvidenceKind = 'run' | 'node' | 'scenario' | 'url' | 'screenshot';

/** An entry in the documented terms, whatever the file's dialect. */
export interface Feature {
  /** The entry's own id as text, or one derived from its wording. */
  id: string;
  /** Its position in the list. */
  index: number;
  name: string;
  description: string | undefined;
  /** As the list says. `passes: false` is pending here; a receipt may add that it failed or is blocked. */
  status: FeatureStatus;
  /** Ids. One that is not in the list is kept as written, and is never met. */
  dependsOn: string[];
  verify: Verify | undefined;
  /** The entry as it is in the file. */
  fields: Fields;
}

export interface FeatureList {
  /** Relative to the root. */
  file: string;
  /** Exactly as read, byte-order mark included. */
  text: string;
  /** The key that holds the entries, or `undefined` for a bare array. */
  entriesKey: string | undefined;
  /** The top-level fields other than the entries. */
  header: Fields;
  features: Feature[];
  byId: ReadonlyMap<string, Feature>;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The one kind of evidence that can pass this entry. */
export function evidenceKind({ verify }: Pick<Feature, 'verify'>): EvidenceKind {
  if (!verify) return 'screenshot';
  return 'run' in verify ? 'run' : 'node' in verify ? 'node' : 'scenario' in verify ? 'scenario' : 'url';
}

export function countStatuses(entries: readonly { status: FeatureStatus }[]): Record<FeatureStatus, number> {
  const counts = { passed: 0, failed: 0, blocked: 0, pending: 0 };
  for (const { status } of entries) counts[status]++;
  return counts;
}

/** A field can be called `constructor` or `__proto__`. */
export function own(fields: Fields | undefined, key: string): unknown {
  return fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
}

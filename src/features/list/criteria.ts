/** What an entry promises, as opposed to the bookkeeping around it. */
import { sha256 } from '../../project/hash';
import type { Feature, Fields } from './model';
import { plainWord, STATUS_KEYS } from './vocabulary';

export const NAME_KEYS = ['name', 'title', 'feature', 'summary'];
export const STEP_KEYS = ['steps', 'acceptanceCriteria', 'acceptance_criteria', 'verification'];
export const DEPENDENCY_KEYS = ['depends_on', 'dependsOn', 'dependencies', 'blocked_by', 'blockedBy'];
/** Set by spx with each pass, in the entries that have them. */
export const STAMP_KEYS = { time: ['verifiedAt', 'verified_at'], screenshot: ['screenshot'] };
export const STAMPS: string[] = Object.values(STAMP_KEYS).flat();
/** A status and its stamps, which are one statement. */
export const OUTCOME_KEYS: string[] = [...STATUS_KEYS, ...STAMPS];

const BOOKKEEPING = new Set([...OUTCOME_KEYS, ...DEPENDENCY_KEYS]);
const NOTES =
  /(^|_)(notes?|comments?)$|^((block|blocked|fail|failure)_)?reason$|^(priority|evidence|attempts|assignee|last_error)$|^(last_)?(created|started|updated|completed|tested)_(at|on)$/;
const verdicts = new Map<string, boolean>();

/** A field that spx does not know counts as a criterion: `expected` or `skip` can change what a pass means. */
export function isCriterion(key: string): boolean {
  let verdict = verdicts.get(key);
  if (verdict === undefined)
    verdicts.set(key, (verdict = !BOOKKEEPING.has(key) && !NOTES.test(plainWord(key))));
  return verdict;
}

/** Changes with the entry's wording or its `verify`, and not with layout, key order, status or notes. */
export function criteriaDigest({ fields }: Pick<Feature, 'fields'>): string {
  return sha256(JSON.stringify(inKeyOrder(fields, Object.keys(fields).filter(isCriterion))));
}

export function isSameValue(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(canonical(a)) === JSON.stringify(canonical(b));
}

/** A form of the value whose JSON does not depend on the order of its keys. */
function canonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? value.map(canonical) : inKeyOrder(value as Fields, Object.keys(value));
}

function inKeyOrder(fields: Fields, keys: string[]): { keys: string[]; values: unknown[] } {
  return { keys: keys.sort(), values: keys.map((key) => canonical(fields[key])) };
}

/** The first of these keys that holds text. */
export function textOf(fields: Fields, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = fields[key];
    if (typeof value === 'string' && value.trim() !== '') return value;
  }
  return undefined;
}

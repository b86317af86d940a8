/** How lists spell a status, and which spelling to write back. */
import { type FeatureList, type FeatureStatus, type Fields, isFields, STATUSES } from './model';

export const STATUS_KEYS = ['status', 'passes'] as const;

const WORDS: Record<FeatureStatus, string[]> = {
  passed: ['passed', 'pass', 'passing', 'done', 'complete', 'completed', 'verified'],
  failed: ['failed', 'fail', 'failing'],
  blocked: ['blocked'],
  pending: ['pending', 'not_started', 'todo', 'to_do', 'open', 'planned', 'untested', 'in_progress'],
};
const MEANINGS = new Map(STATUSES.flatMap((status) => WORDS[status].map((word) => [word, status] as const)));
export const STATUS_WORDS: string[] = [...MEANINGS.keys()];

/** Words that go together, for a list that has not used the word for some status yet. */
const FAMILIES: Partial<Record<FeatureStatus, string>>[] = [
  { passed: 'pass', failed: 'fail' },
  { passed: 'passing', failed: 'failing' },
  { passed: 'done', pending: 'todo' },
  { passed: 'passing', pending: 'not_started' },
];

/** `Not Started`, `not-started` and `notStarted` are all `not_started`. */
export function plainWord(word: string): string {
  if (MEANINGS.has(word)) return word;
  return word
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[ -]/g, '_')
    .toLowerCase();
}

export function meaningOf(word: unknown): FeatureStatus | undefined {
  return typeof word === 'string' ? MEANINGS.get(plainWord(word)) : undefined;
}

/** The keys of an entry that some reader would take for a pass. */
export function keysClaimingPass(fields: Fields): string[] {
  return STATUS_KEYS.filter((key) => fields[key] === true || meaningOf(fields[key]) === 'passed');
}

/** An entry with both keys has passed only if both say so. */
export function statusOf({ status, passes }: Fields): FeatureStatus {
  const said = meaningOf(status) ?? (passes === true ? 'passed' : 'pending');
  return said === 'passed' && passes === false ? 'pending' : said;
}

/** The fields that give an entry this status in the list's own vocabulary. */
export function statusFields(list: FeatureList, fields: Fields, status: FeatureStatus): Fields {
  const hasStatus = (entry: Fields): boolean => STATUS_KEYS.some((key) => key in entry);
  const model = hasStatus(fields) ? fields : list.features.find((other) => hasStatus(other.fields))?.fields;
  const changes: Fields = {};
  if (!model || 'status' in model) {
    changes.status = meaningOf(fields.status) === status ? fields.status : wordFor(list, status);
  }
  if (model && 'passes' in model) changes.passes = status === 'passed';
  return changes;
}

const wordsUsed = new WeakMap<FeatureList, string[]>();

function wordFor(list: FeatureList, status: FeatureStatus): string {
  const used =
    wordsUsed.get(list) ?? [...new Set(list.features.map(({ fields }) => fields.status))].filter(isWord);
  wordsUsed.set(list, used);
  // Being under way is not what a new or reopened entry is.
  const means = (word: string): boolean => meaningOf(word) === status && plainWord(word) !== 'in_progress';
  const own = used.find(means);
  if (own !== undefined) return own;

  const plain = used.map(plainWord);
  const family = FAMILIES.find(
    (words) => words[status] && Object.values(words).some((word) => plain.includes(word)),
  );
  const word = legendWords(list.header).find(means) ?? family?.[status] ?? status;
  const [sample = ''] = used;
  if (/^[^a-z]+$/.test(sample)) return word.toUpperCase();
  return /^[A-Z]/.test(sample) ? word.replace(/^./, (first) => first.toUpperCase()) : word;
}

/** Some lists declare their words, as in `"status_legend": {"passing": "..."}`. */
function legendWords(header: Fields): string[] {
  return Object.entries(header)
    .filter(([key]) => /status/i.test(key))
    .flatMap(([, legend]) => (isFields(legend) ? Object.keys(legend) : legend))
    .filter(isWord);
}

function isWord(value: unknown): value is string {
  return meaningOf(value) !== undefined;
}

/** The terms in which a report speaks of all three kinds of claim. The page's script loads this too. */

/** Worst first. */
export const VERDICTS = ['broken', 'outdated', 'unverified', 'open', 'proven'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const MEANINGS: Record<Verdict, string> = {
  broken: 'Its check fails',
  outdated: 'Changed since it passed',
  unverified: 'Claimed, not checked here',
  open: 'Not claimed yet',
  proven: 'Passed on the code as it is',
};

export const KINDS = ['tests', 'features', 'scenarios'] as const;
export type Kind = (typeof KINDS)[number];

export interface Claim {
  /** A path, or the id of a feature or scenario. */
  id: string;
  title?: string | undefined;
  verdict: Verdict;
  /** Its state in the words of its own kind, such as `regressed` or `blocked`. */
  state: string;
  reasons: string[];
  /** It makes the report's `ok` false, and is red in JUnit. */
  fails?: boolean | undefined;
  /** A node that only holds others. It has their worst verdict, and is not counted. */
  isGroup?: boolean | undefined;
  /** The command that moves it on. */
  next?: string | undefined;
  /** When its evidence was made. */
  at?: string | undefined;
  /** What it rests on, in a few words. */
  basis?: string | undefined;
  /** What a feature must do. */
  criteria?: string[] | undefined;
  /** A test file's failures, or a scenario's response. */
  output?: string | undefined;
  durationMs?: number | undefined;
  /** A node's own test files. */
  files?: Claim[] | undefined;
}

export type Claims = Record<Kind, Claim[]>;
export type Tally = Record<Verdict | 'total', number>;

export function worse(a: Verdict, b: Verdict): Verdict {
  return VERDICTS.indexOf(a) <= VERDICTS.indexOf(b) ? a : b;
}

export function worstFirst<Item>(items: readonly Item[], verdictOf: (item: Item) => Verdict): Item[] {
  return VERDICTS.flatMap((verdict) => items.filter((item) => verdictOf(item) === verdict));
}

export function tally(claims: readonly Claim[]): Tally {
  const counts = { total: 0, proven: 0, broken: 0, outdated: 0, unverified: 0, open: 0 };
  for (const { verdict, isGroup } of claims) {
    if (isGroup) continue;
    counts[verdict]++;
    counts.total++;
  }
  return counts;
}

export function headline({ proven, total }: Tally): string {
  if (total === 0) return 'Nothing is claimed yet';
  const [part, whole] = [proven, total].map((amount) => amount.toLocaleString('en'));
  return `${part} of ${whole} ${total === 1 ? 'claim' : 'claims'} proven`;
}

export function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

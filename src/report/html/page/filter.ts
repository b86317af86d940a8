import type { Claim, Verdict } from '../../claim';

export interface Filter {
  /** None means all. */
  verdicts: ReadonlySet<Verdict>;
  /** In lower case. A claim must have each. */
  words: readonly string[];
}

export function isNarrowing({ verdicts, words }: Filter): boolean {
  return verdicts.size + words.length > 0;
}

const texts = new Map<Claim, string>();

export function matches(claim: Claim, { verdicts, words }: Filter): boolean {
  if (verdicts.size > 0 && !verdicts.has(claim.verdict)) return false;
  if (words.length === 0) return true;
  const text = texts.get(claim) ?? textOf(claim).toLowerCase();
  texts.set(claim, text);
  return words.every((word) => text.includes(word));
}

function textOf({ id, title, state, basis, reasons, criteria = [], output, files = [] }: Claim): string {
  return [id, title, state, basis, ...reasons, ...criteria, output, ...files.map(textOf)].join('\n');
}

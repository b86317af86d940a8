import { closest, distance } from 'fastest-levenshtein';

/** A hint for a mistyped word: the near match if there is one, otherwise the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  const best = closest(word, choices) as string | undefined;
  const isNear = best !== undefined && distance(word, best) <= Math.max(2, word.length / 3);
  return isNear ? `Did you mean "${best}"?` : `Use one of: ${choices.join(', ')}.`;
}

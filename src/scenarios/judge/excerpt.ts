const CONTEXT = 80;

/** Keeps both ends of a long text. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 2)} … ${text.length - limit} more characters … ${text.slice(-limit / 2)}`;
}

/** Text in quotes on one line. Quotes and backslashes inside stay as they are, so it can be searched for. */
function quote(text: string): string {
  const shown = clip(text, 4 * CONTEXT)
    .replaceAll('\n', '\\n')
    .replaceAll('\r', '\\r')
    // Colour codes are often why a text that looks right does not match.
    .replaceAll('\x1b', '\\x1b');
  return `"${shown}"`;
}

/** The part of a response around `index`, or its two ends when no part stands out. */
export function excerpt(text: string, index: number = -1): string {
  if (index === -1 || text.length <= 3 * CONTEXT) return quote(text);
  const [start, end] = [Math.max(0, index - CONTEXT), index + 2 * CONTEXT];
  return quote(`${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`);
}

/** Where a response comes closest to a text that it lacks: its longest start, or a long word, in any case. */
export function nearestMiss(response: string, wanted: string): number {
  const [haystack, needle] = [response.toLowerCase(), wanted.toLowerCase().slice(0, CONTEXT)];
  const starts = Array.from({ length: Math.max(0, needle.length - 3) }, (_, i) =>
    needle.slice(0, needle.length - i),
  );
  const parts = [needle, ...starts, ...(needle.match(/\w{4,}/g) ?? [])].sort((a, b) => b.length - a.length);
  const found = parts.find((part) => haystack.includes(part));
  return found ? haystack.indexOf(found) : -1;
}

export function firstDifference(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index;
}

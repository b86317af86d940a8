/** The small pieces that all kinds of claim are drawn with. */
import { capitalized, type Claim, type Tally, type Verdict, VERDICTS } from '../../claim';
import { button, type Content, element, span } from './dom';

const REASONS_SHOWN = 3;
const UNITS = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
const relativeTime = new Intl.RelativeTimeFormat('en');
const numbers = new Intl.NumberFormat('en');

export function figure(amount: number): string {
  return numbers.format(amount);
}

/** Each verdict has a shape as well as a colour. */
export function mark(verdict: Verdict): HTMLElement {
  return element('span', { class: `mark ${verdict}`, role: 'img', 'aria-label': capitalized(verdict) });
}

export function stateLabel({ verdict, state }: Claim): HTMLElement {
  return span(`state ${verdict}`, capitalized(state));
}

/** Fills from the left with what is proven. */
export function bar(counts: Tally): HTMLElement {
  const present = VERDICTS.filter((verdict) => counts[verdict] > 0).toSorted(
    (a, b) => Number(b === 'proven') - Number(a === 'proven'),
  );
  const label = present.map((verdict) => `${figure(counts[verdict])} ${verdict}`).join(', ');
  const parts = present.map((verdict) => {
    const part = span(verdict);
    part.style.flexGrow = String(counts[verdict]);
    return part;
  });
  return element('span', { class: 'bar', role: 'img', 'aria-label': label, title: label }, ...parts);
}

/** Counted from the moment of reading, so that an old page does not look recent. */
export function age(at: string | undefined): Content {
  const seconds = (Date.now() - Date.parse(at ?? '')) / 1000;
  if (at === undefined || Number.isNaN(seconds)) return undefined;
  const unit = UNITS.find(([, length]) => seconds >= length);
  const text = unit ? relativeTime.format(-Math.floor(seconds / unit[1]), unit[0]) : 'just now';
  return element('time', { datetime: at, title: at }, text);
}

export function facts(...parts: Content[]): Content {
  const known = parts.filter(Boolean);
  return known.length > 0 && span('facts', ...known.flatMap((part, i) => (i > 0 ? [' · ', part] : part)));
}

export function reasonLines(reasons: readonly string[]): HTMLElement[] {
  const lines = (texts: readonly string[]): HTMLElement[] => texts.map((text) => span('reason', text));
  const rest = reasons.slice(REASONS_SHOWN);
  if (rest.length <= 1) return lines(reasons);
  const reveal = (): void => {
    more.closest<HTMLElement>('.row')?.focus();
    more.replaceWith(...lines(rest));
  };
  const more = button('reason rest', reveal, `and ${figure(rest.length)} more`);
  return [...lines(reasons.slice(0, REASONS_SHOWN)), more];
}

export function command(line: string | undefined): Content {
  return line !== undefined && element('code', { class: 'command', title: 'The next command' }, line);
}

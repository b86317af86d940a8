/**
 * Terminal output as data. A line is always one line, and its text is never interpreted: rendering
 * neutralises control characters, so a name or a response can neither move the cursor nor forge a line.
 */
import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'magenta' | 'cyan';
export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

export function styled(style: Style, text: string): Span {
  return { text, style };
}

/** Text of several lines, indented, and cut in the middle if it has more than `maxLines`. */
export function block(text: string, indent: string, maxLines: number = Infinity): Line[] {
  const lines = text.trimEnd().split(/\r?\n/);
  if (lines.length > maxLines) {
    const hidden = lines.length - maxLines + 1;
    lines.splice(Math.ceil(maxLines / 2), hidden, `… ${hidden} more lines`);
  }
  return lines.map((line) => (indent + line).trimEnd());
}

export const NEXT = 'Next: ';

/** The closing line of most output. */
export function nextStep(command: string): Line {
  return [NEXT, styled('cyan', command)];
}

export function count(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function renderLines(lines: readonly Line[], colour: boolean = false): string {
  const render = (span: Span): string => {
    if (typeof span === 'string') return inert(span);
    return colour ? styleText(span.style, inert(span.text), { validateStream: false }) : inert(span.text);
  };
  return lines.map((line) => `${Array.isArray(line) ? line.map(render).join('') : render(line)}\n`).join('');
}

const CONTROL = /[\0-\b\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

function inert(text: string): string {
  return text.search(CONTROL) === -1 ? text : stripVTControlCharacters(text).replace(CONTROL, ' ');
}

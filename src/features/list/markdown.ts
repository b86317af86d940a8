/** Reads features from a Markdown outline: its top-level list items or, if it has none, its headings. */
import { stripVTControlCharacters } from 'node:util';
import { SpxError } from '../../project/errors';

export interface OutlineItem {
  name: string;
  description: string;
  steps: string[];
}

const ITEM = /^(\s*)(?:[-*+•◦▪‣●○■·–—]|\d+[.)])(?:\s+|$)(?:\[[ xX]\](?:\s+|$))?(.*)$/s;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)$/s;
const RULE = /^\s*([-*_])\s*\1\s*\1(?:\s|\1)*$/;
/** What stands between a name and its description on one line. */
const BOLD_NAME = /^(\*\*|__)(.+?):?\1\s*(?:[:—–-]\s*|$|(?<=:..\s*))(.*)$/s;
const SEPARATOR = /:\s|\s[—–-]\s/;

/** What does not show, and would hide a bullet or a heading behind it: byte-order marks, zero-width spaces and the like. */
const UNSEEN = /^(?:(?!\n)[\s\p{Cf}\p{Cc}])+/gmu;

const NOT_PROSE = new RegExp(
  [
    /(?<![^])---\n(?=\w+:)[^]*?\n---\n/,
    /^[ \t]*(?<fence>`{3,}(?!.*?`)|~{3,}(?!~)).*\n(?:.*\n)*?[ \t]*\k<fence>.*\n?/,
    // Code within a line is kept, and a comment does not begin in it.
    /(?<code>(?<!`)(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`))/,
    /<!--(?:(?!<!--)[^])*?-->/,
    /^[ \t]*(?<unclosed>`{3,}(?!.*?`)|~{3,}|<!--)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

export function readOutline(text: string, file: string): OutlineItem[] {
  const lines = proseLines(asShown(text), file);
  return lines.some((line) => ITEM.test(line)) ? fromItems(lines) : fromHeadings(lines);
}

/** The text as an editor or a terminal shows it. A list is often saved from a tool's coloured output. */
function asShown(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(UNSEEN, (start) => start.replace(/[^\t\p{Zs}]/gu, ''));
}

/** The lines without front matter, comments, fenced code and rules. One that never ends would swallow features. */
function proseLines(text: string, file: string): string[] {
  let [body, end] = ['', 0];
  for (const { 0: part, index, groups: { code = '', unclosed } = {} } of text.matchAll(NOT_PROSE)) {
    if (unclosed) {
      const line = text.slice(0, index).split('\n').length;
      const hint = 'Close it, since nothing after it would be read.';
      throw new SpxError('SPX_SYNTAX', `this ${unclosed} is never closed`, { file, line, hint });
    }
    body += text.slice(end, index) + code;
    end = index + part.length;
  }
  return (body + text.slice(end)).split('\n').filter((line) => !RULE.test(line));
}

function fromItems(lines: string[]): OutlineItem[] {
  const items: { text: string; more: string[]; steps: string[] }[] = [];
  let open: (typeof items)[number] | undefined;
  let topIndent = 0;
  let afterBlank = false;
  for (const line of lines) {
    const [, indent, text = ''] = ITEM.exec(line.replaceAll('\t', '    ')) ?? [];
    if (indent !== undefined && open && indent.length > topIndent + 1) open.steps.push(text.trim());
    else if (indent !== undefined) {
      items.push((open = { text: text.trim(), more: [], steps: [] }));
      topIndent = indent.length;
    } else if (HEADING.test(line) || (afterBlank && /^\S/.test(line))) open = undefined;
    else if (open && open.steps.length > 0 && !afterBlank)
      open.steps.push(join([open.steps.pop() ?? '', line]));
    else open?.more.push(line);
    afterBlank = line.trim() === '';
  }
  return items
    .map(({ text, more, steps }) => {
      // An item's text may begin on the line after its bullet.
      const [first = '', ...others] = [text, ...more].map((part) => part.trim()).filter(Boolean);
      const [name, rest] = splitName(first);
      return { name, description: join([rest, ...others]), steps: steps.filter(Boolean) };
    })
    .filter(({ name, description, steps }) => name !== '' || description !== '' || steps.length > 0);
}

function splitName(text: string): [name: string, description: string] {
  const [, , bold, rest = ''] = BOLD_NAME.exec(text) ?? [];
  if (bold !== undefined) return [bold.trim(), rest];
  const separator = SEPARATOR.exec(text);
  if (!separator || separator.index === 0) return [text, ''];
  return [text.slice(0, separator.index).trim(), text.slice(separator.index + separator[0].length)];
}

/** Headings with none below them are the features; the others are the title and sections. */
function fromHeadings(lines: string[]): OutlineItem[] {
  const sections: { level: number; name: string; body: string[] }[] = [];
  for (const line of lines) {
    const [, hashes, name = ''] = HEADING.exec(line) ?? [];
    if (hashes) sections.push({ level: hashes.length, name: name.trim().replace(/ #+$/, ''), body: [] });
    else sections.at(-1)?.body.push(line);
  }
  return sections
    .filter(
      ({ level, name }, i) =>
        name !== '' && (sections[i + 1]?.level ?? 0) <= level && (level > 1 || sections.length > 1),
    )
    .map(({ name, body }) => ({ name, description: join(body), steps: [] }));
}

function join(parts: string[]): string {
  return parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join(' ');
}

/** Reads features from a Markdown outline: its top-level list items or, if it has none, its headings. */
import { withoutBom } from '../../project/files';

export interface OutlineItem {
  name: string;
  description: string;
  steps: string[];
}

const ITEM = /^(\s*)(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[[ xX]\](?:\s+|$))?(.*)$/s;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)$/s;
const RULE = /^\s*([-*_])\s*\1\s*\1(?:\s|\1)*$/;
/** What stands between a name and its description on one line. */
const BOLD_NAME = /^(\*\*|__)(.+?):?\1\s*(?:[:—–-]\s*|$|(?<=:..\s*))(.*)$/s;
const SEPARATOR = /:\s|\s[—–-]\s/;

export function readOutline(text: string): OutlineItem[] {
  const lines = proseLines(text);
  return lines.some((line) => ITEM.test(line)) ? fromItems(lines) : fromHeadings(lines);
}

/** The lines without front matter, comments, fenced code and rules. */
function proseLines(text: string): string[] {
  const body = withoutBom(text)
    .replace(/\r\n?/g, '\n')
    .replace(/^---\n(?=\w+:).*?\n---\n/s, '')
    .replace(/<!--.*?(?:-->|$)/gs, '');
  let fence: string | undefined;
  return body.split('\n').filter((line) => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    const wasInside = fence !== undefined;
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;
    return !wasInside && fence === undefined && !RULE.test(line);
  });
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
      const [name, rest] = splitName(text);
      return { name, description: join([rest, ...more]), steps: steps.filter(Boolean) };
    })
    .filter(({ name }) => name !== '');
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

/** Markdown in which the text that is passed in stays text: no tag, link or table cell can come of it. */
import { renderLines } from './lines';

/** One line of text. An underscore inside a word means nothing to Markdown, so ids stay searchable. */
export function escapeMarkdown(text: string): string {
  return renderLines([text])
    .trim()
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]|(?<=^\d+)[.)](?= )/gu, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

export function heading(level: number, text: string): string {
  return `${'#'.repeat(level)} ${escapeMarkdown(text)}`;
}

/** The fence is longer than any run of backticks inside, so the text cannot close it. */
export function codeBlock(text: string): string {
  const body = renderLines(text.trimEnd().split(/\r?\n/));
  const fence = '`'.repeat(
    (body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1,
  );
  return `${fence}text\n${body}${fence}`;
}

export function table(header: string[], rows: string[][]): string {
  const row = (cells: string[]): string => `| ${cells.map(escapeMarkdown).join(' | ')} |`;
  return [row(header), `|${'---|'.repeat(header.length)}`, ...rows.map(row)].join('\n');
}

/** Joins blocks that are Markdown already. */
export function markdownDocument(blocks: string[]): string {
  return `${blocks.join('\n\n')}\n`;
}

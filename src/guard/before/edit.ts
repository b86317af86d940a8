/** What an edit tool would make of a file. Pure. */
import type { Text } from '../protected';

export type Edit = { /** Absolute. */ path: string } & (
  | { content: Text }
  | { old: string; new: string; all: boolean }
  /** The hunks of a patch in Codex's format. */
  | { hunks: string[] }
  /** Its content cannot be known beforehand, as for the target of a move. */
  | { unknown: true }
);

/** The file after the edit, or `undefined` if that cannot be foreseen. It is then judged after the call. */
export function applyEdit(text: Text, edit: Edit): Text | undefined {
  if ('content' in edit) return edit.content;
  if ('unknown' in edit) return undefined;
  if ('hunks' in edit) return text === null ? undefined : applyHunks(text, edit.hunks);
  if (edit.old === '') return text ? undefined : edit.new;
  // The tools match an LF text against a CRLF file.
  const source = text?.includes(edit.old) ? text : text?.replaceAll('\r\n', '\n');
  const parts = source?.split(edit.old) ?? [];
  if (parts.length < 2) return undefined;
  // A tool that accepts a text with several matches takes the first.
  return edit.all ? parts.join(edit.new) : source?.replace(edit.old, () => edit.new);
}

function applyHunks(text: string, patch: readonly string[]): string | undefined {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  let at = 0;
  for (const { anchor, removed, added } of readHunks(patch)) {
    if (anchor) at = (find(lines, [anchor], at) ?? Infinity) + 1;
    const start = removed.length === 0 ? lines.length : find(lines, removed, at);
    if (start === undefined) return undefined;
    lines.splice(start, removed.length, ...added);
    at = start + added.length;
  }
  return `${lines.join('\n')}\n`;
}

interface Hunk {
  /** A line somewhere above the change. */
  anchor: string;
  removed: string[];
  added: string[];
}

function readHunks(patch: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of patch) {
    const isHeader = line.startsWith('@@');
    if (isHeader || hunks.length === 0)
      hunks.push({ anchor: isHeader ? line.slice(3) : '', removed: [], added: [] });
    if (isHeader) continue;
    if (!line.startsWith('+')) hunks.at(-1)?.removed.push(line.slice(1));
    if (!line.startsWith('-')) hunks.at(-1)?.added.push(line.slice(1));
  }
  return hunks;
}

/** As Codex does, prefers an exact match to one that differs in indentation. */
function find(lines: readonly string[], wanted: readonly string[], from: number): number | undefined {
  for (const plain of [(line?: string) => line, (line?: string) => line?.trim()]) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, i) => plain(line) === plain(lines[start + i]))) return start;
    }
  }
  return undefined;
}

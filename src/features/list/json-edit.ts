/** Edits JSON as text, so that every byte that need not change is kept. New text copies its neighbours' layout. */
import type { Node } from 'jsonc-parser';

export function sourceOf(text: string, node: Node): string {
  return text.slice(node.offset, node.offset + node.length);
}

export function replaceNode(text: string, node: Node, source: string): string {
  return text.slice(0, node.offset) + source + text.slice(node.offset + node.length);
}

export function valueNode(object: Node, key: string): Node | undefined {
  return object.children?.find((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** The source of `object` with these keys set to the given JSON source, or removed for `undefined`. */
export function withFields(
  text: string,
  object: Node,
  changes: ReadonlyMap<string, string | undefined>,
): string {
  const added = new Map(changes);
  let colon = ': ';
  const members = (object.children ?? []).flatMap((property) => {
    const [key, value] = property.children as [Node, Node];
    colon = text.slice(key.offset + key.length, value.offset);
    if (!added.delete(key.value)) return sourceOf(text, property);
    const source = changes.get(key.value);
    return source === undefined ? [] : text.slice(property.offset, value.offset) + source;
  });
  for (const [key, source] of added)
    if (source !== undefined) members.push(JSON.stringify(key) + colon + source);
  return withMembers(text, object, members);
}

/** The source of an array or object with these members, set apart as the present ones are. */
export function withMembers(text: string, container: Node, members: readonly string[]): string {
  const last = container.offset + container.length - 1;
  const present = container.children ?? [];
  const ends = [container.offset + 1, ...present.map((node) => node.offset + node.length)];
  const gaps = ends.map((end, i) => text.slice(end, present[i]?.offset ?? last));
  const wrap = (inside: string): string => `${text[container.offset]}${inside}${text[last]}`;
  if (members.length === 0) return present.length === 0 ? sourceOf(text, container) : wrap('');

  const closing = present.length > 0 ? gaps.pop() : lineBreakAt(text, container.offset);
  if (present.length === 0) gaps[0] = lineBreakInside(text, container);
  const separator = gaps.length > 1 ? gaps.at(-1) : `,${gaps[0]}`;
  return wrap(members.map((member, i) => (gaps[i] ?? separator) + member).join('') + closing);
}

/** The source for a new member of `array`: on one line if the last member is, otherwise indented. */
export function formatMember(text: string, array: Node, value: unknown): string {
  const sibling = array.children?.at(-1);
  const model = sibling ? sourceOf(text, sibling) : '\n';
  if (!model.includes('\n')) {
    const padding = model.startsWith('{ ') ? ' ' : '';
    if (!/^{ ?"[^"]*" ?: /.test(model)) return JSON.stringify(value);
    return JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, padding);
  }
  const lineBreak = sibling ? lineBreakAt(text, sibling.offset) : lineBreakInside(text, array);
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineBreak);
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ';
}

/** A line ending, then the indentation of the line that holds `offset`. */
function lineBreakAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
  return lineEnding(text) + (/^[ \t]*/.exec(line)?.[0] ?? '');
}

function lineBreakInside(text: string, container: Node): string {
  return lineBreakAt(text, container.offset) + indentUnit(text);
}

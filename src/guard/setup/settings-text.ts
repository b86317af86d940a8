/** Adds to a settings file and takes away again, leaving every other byte and comment as it is. Pure. */
import { findNodeAtLocation, type JSONPath, type Node, parseTree, stripComments } from 'jsonc-parser';
import { lineEnding } from '../../features/list/json-edit';

export function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text.replace(/^\uFEFF/, ' '));
  return tree && findNodeAtLocation(tree, path);
}

/** Sets a key that is not there yet, or for an index of -1 appends to a list. Missing parents are made. */
export function withAdded(text: string, path: JSONPath, value: unknown): string {
  const [parents, key] = [path.slice(0, -1), path.at(-1) ?? -1];
  const container = nodeAt(text, parents);
  if (!container) return withAdded(text, parents, typeof key === 'number' ? [value] : { [key]: value });

  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lineBreak = (depth: number): string => lineEnding(text) + unit.repeat(depth);
  const source = JSON.stringify(value, null, unit).replaceAll('\n', lineBreak(path.length));
  const member =
    lineBreak(path.length) + (typeof key === 'number' ? source : `${JSON.stringify(key)}: ${source}`);
  const last = container.children?.at(-1);
  if (last) return splice(text, endOf(last), endOf(last), `,${member}`);
  const inside = text.slice(container.offset + 1, endOf(container) - 1);
  return splice(
    text,
    container.offset + 1,
    container.offset + 1,
    member + (inside === '' ? lineBreak(parents.length) : ''),
  );
}

/** Removes a key or an item, and each list or object that this leaves empty. */
export function withRemoved(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const member = value?.parent?.type === 'property' ? value.parent : value;
  const container = member?.parent;
  if (!member || !container?.children) return text;
  const at = container.children.indexOf(member);
  const [previous, next] = [container.children[at - 1], container.children[at + 1]];
  if (!previous && !next && path.length > 1 && !hasComment(text, container, member))
    return withRemoved(text, path.slice(0, -1));

  // The line break that ends a comment has to stay.
  const gap = text.slice(previous ? endOf(previous) : container.offset + 1, member.offset);
  const start = gap.includes('//') ? member.offset : text.slice(0, member.offset).trimEnd().length;
  const without = splice(text, start, endOf(member), '');
  const neighbour = previous ? endOf(previous) : start;
  const comma = previous || next ? neighbour + stripComments(without.slice(neighbour), ' ').indexOf(',') : -1;
  return comma === -1 ? without : splice(without, comma, comma + 1, '');
}

function hasComment(text: string, container: Node, member: Node): boolean {
  return (text.slice(container.offset, member.offset) + text.slice(endOf(member), endOf(container))).includes(
    '/',
  );
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}

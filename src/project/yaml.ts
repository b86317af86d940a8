import {
  CORE_SCHEMA,
  FAILSAFE_SCHEMA,
  load,
  type LoadOptions,
  type Schema,
  types,
  YAMLException,
} from 'js-yaml';
import { SpxError } from './errors';
import { LIMITS } from './limits';

declare module 'js-yaml' {
  export const types: Record<'merge' | 'null', import('js-yaml').Type>;
}

export type KeyPath = readonly (string | number)[];

export interface YamlDocument {
  file: string;
  /** `undefined` or `null` for a file with no content. */
  value: unknown;
  /** The line of the key or item at `path`, or of its nearest parent. The first call parses again. */
  lineOf(path: KeyPath): number;
}

/** `typed` reads numbers and booleans. `text` keeps each scalar as written, so `007` and `12e4567` survive. */
export type Scalars = 'typed' | 'text';

/** Parses YAML, and therefore JSON. Whatever is wrong with it becomes an error with file and line. */
export function parseYaml(text: string, file: string, scalars: Scalars): YamlDocument {
  const schema =
    scalars === 'typed'
      ? CORE_SCHEMA.extend({ implicit: [types.merge] })
      : FAILSAFE_SCHEMA.extend({ implicit: [types.merge, types.null] });
  try {
    const value = load(text, {
      schema,
      maxDepth: LIMITS.nesting,
      maxTotalMergeKeys: LIMITS.yamlValues,
    } as LoadOptions);
    if (text.includes('*')) refuseAliasBomb(value, file);
    let lines: ParsedNode | undefined;
    return { file, value, lineOf: (path) => lineOf((lines ??= parseWithLines(text, schema)), path) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw syntaxError(error, text, file);
  }
}

/** The line of the first git conflict marker, if there is one. */
export function conflictLine(text: string): number | undefined {
  const index = text.search(/^<{7}( |\r?$)/m);
  return index === -1 ? undefined : text.slice(0, index).split('\n').length;
}

function syntaxError(error: YAMLException, text: string, file: string): SpxError {
  const conflict = conflictLine(text);
  if (conflict !== undefined) {
    return new SpxError('SPX_CONFLICT', 'holds merge conflict markers', {
      file,
      line: conflict,
      hint: 'Resolve the conflict, then run the command again.',
    });
  }
  return new SpxError('SPX_SYNTAX', `cannot be parsed: ${error.reason}`, {
    file,
    line: error.mark ? error.mark.line + 1 : undefined,
    hint: /alias|indentation of a mapping/.test(error.reason)
      ? 'Check the indentation, and put quotes around a value that starts with * or holds ": ".'
      : 'Fix the file, or restore it from git.',
  });
}

/** Aliases can make a tiny file expand without end for whoever walks its value. */
function refuseAliasBomb(value: unknown, file: string): void {
  let values = 0;
  const visit = (item: unknown, depth: number): void => {
    if (++values > LIMITS.yamlValues || depth > LIMITS.nesting) {
      throw new SpxError('SPX_LIMIT', 'its YAML aliases expand to too much data', {
        file,
        hint: 'Remove aliases that nest or refer to themselves.',
      });
    }
    if (typeof item === 'object' && item !== null)
      for (const child of Object.values(item)) visit(child, depth + 1);
  };
  visit(value, 0);
}

interface ParsedNode {
  line: number;
  value?: unknown;
  children: ParsedNode[];
}

function lineOf(top: ParsedNode, path: KeyPath): number {
  let node = top;
  let line = node.line;
  for (const key of path) {
    const { children } = node;
    const isList = Array.isArray(node.value);
    // A mapping's children alternate between keys and values.
    const at = isList
      ? Number(key)
      : children.findIndex((child, i) => i % 2 === 0 && String(child.value) === key);
    line = children[at]?.line ?? line;
    const next = at === -1 ? undefined : children[isList ? at : at + 1];
    if (!next) break;
    node = next;
  }
  return line;
}

function parseWithLines(text: string, schema: Schema): ParsedNode {
  const top: ParsedNode = { line: 1, children: [] };
  const open = [top];
  load(text, {
    schema,
    listener(event, state) {
      if (event === 'open') {
        open.push({ line: state.line + 1, children: [] });
        return;
      }
      const node = open.pop() ?? top;
      const [first] = node.children;
      // The parser opens a node twice when it first tries it as a key.
      const isWrapper = node.children.length === 1 && first?.value === state.result;
      open.at(-1)?.children.push(isWrapper && first ? first : { ...node, value: state.result });
    },
  });
  return top.children[0] ?? top;
}

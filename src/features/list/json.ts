/** Strict JSON. The native parser does the work; the slower one only finds the line of a fault. */
import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { SpxError } from '../../project/errors';
import { withoutBom } from '../../project/files';
import { LIMITS } from '../../project/limits';

export type JsonPath = (string | number)[];

/** Matches once for each key, and seldom within a string. */
const KEY_ENDS = /"\s*:/g;
const hint = 'Fix the file, or restore it from git.';

/** Refuses a repeated key too: programs disagree on which of the two counts. */
export function parseJson(text: string, file: string): unknown {
  const json = withoutBom(text);
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw firstFault(json, file) ?? new SpxError('SPX_SYNTAX', 'is not valid JSON', { file, hint });
  }
  const mayRepeatKeys = countKeys(value, 0) !== (json.match(KEY_ENDS)?.length ?? 0);
  const fault = mayRepeatKeys && firstFault(json, file);
  if (fault) throw fault;
  return value;
}

/** The syntax tree of text that `parseJson` accepted, with offsets into that very text. */
export function syntaxTree(text: string): Node {
  return parseTree(text.replace(/^\uFEFF/, ' ')) as Node;
}

/** The line of the value at `path`, or of its nearest parent. */
export function lineAt(text: string, path: JsonPath): number {
  const tree = syntaxTree(text);
  let node: Node | undefined;
  for (let depth = path.length; !node; depth--) node = findNodeAtLocation(tree, path.slice(0, depth));
  return text.slice(0, node.offset).split('\n').length;
}

/** `NaN` past the nesting limit. */
function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth >= LIMITS.nesting) return NaN;
  const children = Array.isArray(value) ? value : Object.values(value);
  let keys = Array.isArray(value) ? 0 : children.length;
  for (let i = 0; i < children.length; i++) {
    if (typeof children[i] === 'object') keys += countKeys(children[i], depth + 1);
  }
  return keys;
}

function firstFault(json: string, file: string): SpxError | undefined {
  if (json.trim() === '') return new SpxError('SPX_SYNTAX', 'is empty', { file, hint });
  const open: Set<string>[] = [];
  const stop = (code: SpxError['code'], cause: string, line: number): never => {
    throw new SpxError(code, cause, { file, line: line + 1, hint });
  };
  const enter = (_offset: number, _length: number, line: number): void => {
    if (open.push(new Set()) > LIMITS.nesting) stop('SPX_LIMIT', `nests deeper than ${LIMITS.nesting}`, line);
  };
  const leave = (): void => void open.pop();
  try {
    visit(
      json,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onObjectProperty(key, _offset, _length, line) {
          if (open.at(-1)?.has(key)) stop('SPX_DUPLICATE', `duplicate key "${key}"`, line);
          open.at(-1)?.add(key);
        },
        onError(code, offset, _length, line) {
          if (json.startsWith('<<<<<<<', offset)) stop('SPX_CONFLICT', 'holds merge conflict markers', line);
          const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
          const isTrailingComma =
            /[\]}]/.test(json[offset] ?? '') && json.slice(0, offset).trimEnd().endsWith(',');
          const cause = isTrailingComma ? 'a comma before the closing bracket' : fault.toLowerCase();
          stop('SPX_SYNTAX', `is not valid JSON: ${cause}`, line);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error instanceof SpxError) return error;
    throw error;
  }
  return undefined;
}

/**
 * Gets captured values into a command line without writing them there. Each `${name}` becomes a reference
 * to an environment variable, quoted for the place where it stands, so it arrives as one intact word.
 */
import { basename } from 'node:path';
import { type Command, type HereDoc, parse, type Word } from 'unbash';
import { shellQuote } from '../../project/process';
import { type Lookup, REFERENCE } from '../judge/variables';

/** The command would hand a captured value to something that runs it. */
export class UnsafeValue extends Error {}

const UNESCAPED_REFERENCE = new RegExp(String.raw`(?<!(?<!\\)\\)${REFERENCE.source}`, 'g');
const SLOT = /\$\{(SPX_VALUE_\d+)\}/g;
/** Holds nothing that could end a string or start a command in any language. */
const PLAIN_VALUE = /^[\w.:@+-]*$/;

const SHELL = /^(ba|da|z|k)?sh$/;
const INTERPRETER = /^((ba|da|z|k)?sh|node|bun|deno|python[\d.]*|perl|ruby|php|psql|mysql|su)$/;
const SCRIPT_FLAG = /^(-[a-zA-Z]*[cepE]|--eval|--print|--command)$/;
const RUNS_ALL_ARGUMENTS = /^(eval|trap|ssh|let)$/;
const RUNS_FIRST_OPERAND = /^([gm]?awk|sed)$/;

export function bindVariables(line: string, lookup: Lookup): { line: string; env: Record<string, string> } {
  const env: Record<string, string> = {};
  const names = new Map<string, string>();
  const slotted = line.replace(UNESCAPED_REFERENCE, (reference, name: string) => {
    const value = lookup(name);
    if (value === undefined) return reference;
    const slot = `SPX_VALUE_${names.size}`;
    names.set(slot, name);
    env[slot] = value;
    return `\${${slot}}`;
  });
  const requirePlain = (code: string): void => {
    for (const [, slot = ''] of code.matchAll(SLOT)) {
      if (PLAIN_VALUE.test(env[slot] ?? '')) continue;
      throw new UnsafeValue(
        `the value of \${${names.get(slot)}} would be run as code there. Pass it as an argument, or read the environment variable ${names.get(slot)}`,
      );
    }
  };
  return { line: quoteSlots(slotted, requirePlain), env };
}

interface Node {
  type?: string;
  pos: number;
  end: number;
  text?: string;
}

interface Place {
  /** The shell splits no words here. */
  quoted: boolean;
  /** What is written here is read by something that runs it. */
  code: boolean;
}

function quoteSlots(script: string, requirePlain: (code: string) => void): string {
  const edits: [node: Node, text: string][] = [];

  function visit(node: Node, place: Place): void {
    const text = node.text ?? '';
    const isSlot = node.type === 'ParameterExpansion' && text.replace(SLOT, '') === '';
    if (isSlot || node.type === 'SingleQuoted' || node.type === 'AnsiCQuoted') {
      if (place.code) requirePlain(text);
      const reopen = node.type === 'AnsiCQuoted' ? "$'" : "'";
      if (!isSlot) edits.push([node, text.replace(SLOT, (slot) => `'"${slot}"${reopen}`)]);
      else if (!place.quoted) edits.push([node, `"${text}"`]);
    } else if (node.type === 'Command') {
      visitCommand(node as Command, place);
    } else if (node.type === 'HereDoc' && (node as HereDoc).delimiter?.quoted) {
      expandHereDoc(node as HereDoc, place);
    } else {
      for (const child of childrenOf(node)) visit(child, placeInside(node, place));
    }
  }

  function visitCommand(command: Command, place: Place): void {
    const { code, shellScript } = codeOf(command);
    const [only, ...more] = shellScript?.parts ?? [];
    for (const child of childrenOf(command)) {
      if (child === shellScript && only?.type === 'SingleQuoted' && more.length === 0) {
        // The inner shell inherits the environment, so it can read the values for itself.
        edits.push([child, shellQuote(quoteSlots(only.value, requirePlain))]);
      } else visit(child, { quoted: false, code: place.code || code.includes(child) });
    }
  }

  /** A quoted here-document expands nothing. This makes it one that expands the slots and nothing else. */
  function expandHereDoc({ delimiter, body }: HereDoc, place: Place): void {
    if (!delimiter || !body || body.text.search(SLOT) === -1) return;
    if (place.code) requirePlain(body.text);
    edits.push(
      [delimiter, delimiter.value],
      [body, body.text.replace(/[\\`]|\$(?!\{SPX_VALUE_\d+\})/g, '\\$&')],
    );
  }

  visit(parse(script), { quoted: false, code: false });
  return edits
    .sort(([a], [b]) => b.pos - a.pos)
    .reduce((edited, [{ pos, end }, text]) => edited.slice(0, pos) + text + edited.slice(end), script);
}

function childrenOf(node: Node): Node[] {
  // Some of the parser's fields are getters, which only `toJSON` lists.
  const fields = (node as { toJSON?: () => object }).toJSON?.() ?? node;
  return Object.values(fields)
    .flat()
    .filter((field): field is Node => typeof field === 'object' && field !== null);
}

function placeInside({ type = '' }: Node, place: Place): Place {
  if (type.endsWith('CommandExpansion')) return { ...place, quoted: false };
  if (type.startsWith('Arithmetic')) return { quoted: true, code: true };
  return type === 'DoubleQuoted' || type === 'HereDocBody' ? { ...place, quoted: true } : place;
}

/** The words of a command that are a program's source, also behind a wrapper such as `env` or `timeout`. */
function codeOf({ name, suffix }: Command): { code: Node[]; shellScript?: Word | undefined } {
  const words = [...(name ? [name] : []), ...suffix.filter((part) => part.type === 'Word')];
  const [program = '', ...rest] = words.map(({ value }) => basename(value));
  if (RUNS_ALL_ARGUMENTS.test(program)) return { code: [...suffix] };
  if (RUNS_FIRST_OPERAND.test(program)) {
    const isScript = ({ value }: Word, i: number): boolean =>
      i > 0 && !value.startsWith('-') && !/^-[vFf]$/.test(words[i - 1]?.value ?? '');
    return {
      code: words.filter((_, i) => i === words.findIndex(isScript) || words[i - 1]?.value === '-e'),
    };
  }
  const start = [program, ...rest].findIndex((word) => INTERPRETER.test(word));
  if (start === -1) return { code: [] };
  const after = words.slice(start + 1);
  const operand = after.findIndex(({ value }) => !value.startsWith('-'));
  const script = SCRIPT_FLAG.test(after[operand - 1]?.value ?? '') ? after[operand] : undefined;
  if (script)
    return {
      code: [script],
      shellScript: SHELL.test(basename(words[start]?.value ?? '')) ? script : undefined,
    };
  return { code: operand === -1 ? suffix.filter((part) => part.type !== 'Word') : [] };
}

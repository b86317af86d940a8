/** Reads a command line as the simple commands that it would run. What cannot be known is left out. */
import { resolve } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';

/** Stands for a part of a word that only running the command would tell. No path contains it. */
export const UNKNOWN = '\0';

export interface Argument {
  text: string;
  /** It has wildcards or braces outside quotes. */
  isPattern: boolean;
}

export interface SimpleCommand {
  /** The program and its arguments. None for a bare redirection. */
  words: Argument[];
  /** The targets of its output redirections. */
  writesTo: Argument[];
  cwd: string;
}

interface Shell {
  cwd: string;
  variables: Map<string, Argument>;
}

const WRITING = new Set(['>', '>>', '>|', '&>', '&>>', '>&']);
/** Each of these runs in a shell of its own, so its `cd` ends with it. */
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution']);

export function simpleCommands(line: string, cwd: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  const visit = (node: SyntaxNode, outer: Shell): void => {
    const shell = SUBSHELLS.has(node.type) ? { cwd: outer.cwd, variables: new Map(outer.variables) } : outer;
    if (node.type === 'Redirect' && node.target && WRITING.has(node.operator)) {
      found.push({ words: [], writesTo: [argumentOf(node.target, shell)], cwd: shell.cwd });
    }
    if (node.type === 'For') shell.variables.delete(node.name.value);
    forEachChild(node, (child) => visit(child, shell));
    if (node.type === 'Command') found.push(run(node, shell));
  };
  visit(parse(line), { cwd, variables: new Map() });
  return found;
}

function run(command: Command, shell: Shell): SimpleCommand {
  const { cwd } = shell;
  const words: Argument[] = [];
  for (const item of command.name ? [command.name, ...command.args] : command.prefix) {
    if (item.type === 'Word') words.push(argumentOf(item, shell));
    else if (item.type === 'Assignment' && item.value.type === 'Word') {
      shell.variables.set(item.name, argumentOf(item.value, shell));
    }
  }
  const [program, folder] = words.map(({ text }) => text);
  if (program === 'cd' || program === 'pushd' || program === 'popd') {
    shell.cwd = resolve(cwd, folder === undefined || /^[-~]/.test(folder) ? `/${UNKNOWN}` : folder);
  }
  return { words, writesTo: [], cwd };
}

function argumentOf({ parts, value }: Word, shell: Shell): Argument {
  let isPattern = false;
  const textOf = (part: WordPart): string => {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value;
      case 'DoubleQuoted':
        return part.parts.map(textOf).join('');
      case 'Glob':
      case 'BraceExpansion':
        isPattern = true;
        return part.text;
      case 'SimpleExpansion':
      case 'ParameterExpansion': {
        const name = part.text.replace(/^\$\{?|\}$/g, '');
        return name === 'PWD' ? shell.cwd : (shell.variables.get(name)?.text ?? UNKNOWN);
      }
      default:
        return UNKNOWN;
    }
  };
  const text = parts ? parts.map(textOf).join('') : value;
  return { text, isPattern };
}

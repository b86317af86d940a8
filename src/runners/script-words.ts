/** Expands the words of a package's script as `sh` would, without running anything. */
import type { Assignment, ParameterExpansionPart, Word, WordPart } from 'unbash';

export interface Shell {
  cwd: string;
  /** What the script has exported or unset so far. */
  env: NodeJS.ProcessEnv;
  unexported: NodeJS.ProcessEnv;
  reads: string[];
  unfollowed: string[];
}

/** Comes before a part that only running something would tell, which is left as it was written. */
const UNKNOWN = '\0';
/** Where an expansion outside quotes divides a word. */
const BREAK = '\u0001';

export function isUnknown(word: string): boolean {
  return word.includes(UNKNOWN);
}

/** An assignment gives one word, `NAME=value`. */
export function expand(item: Word | Assignment, shell: Shell): string[] {
  if (item.type === 'Assignment')
    return [`${item.name}=${item.value.type === 'Word' ? textOf(item.value, shell, true) : UNKNOWN}`];
  const text = textOf(item, shell, false);
  const isQuoted = item.parts?.some(({ type }) => type.endsWith('Quoted'));
  return text === '' && isQuoted ? [text] : text.split(BREAK).filter(Boolean);
}

function textOf({ parts, value }: Word, shell: Shell, isWhole: boolean): string {
  return parts?.map((part) => textOfPart(part, shell, isWhole)).join('') ?? value;
}

function textOfPart(part: WordPart, shell: Shell, isWhole: boolean): string {
  const divided = (text: string): string => (isWhole || isUnknown(text) ? text : text.replace(/\s+/g, BREAK));
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
      return part.parts.map((inner) => textOfPart(inner, shell, true)).join('');
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      return part.text;
    case 'SimpleExpansion':
      return divided(valueOf(part.text.slice(1), shell) ?? '');
    case 'ParameterExpansion':
      return divided(parameter(part, shell));
    default:
      return UNKNOWN + part.text;
  }
}

function parameter(
  { parameter: name, prefix, operation, text }: ParameterExpansionPart,
  shell: Shell,
): string {
  const value = valueOf(name, shell);
  if (prefix || (operation && operation.type !== 'Default')) return UNKNOWN + text;
  if (!operation) return value ?? '';
  const isSet = operation.operator.startsWith(':') ? !!value : value !== undefined;
  if (operation.operator.endsWith('+')) return isSet ? textOf(operation.operand, shell, true) : '';
  if (isSet) return value ?? '';
  return operation.operator.endsWith('?') ? UNKNOWN + text : textOf(operation.operand, shell, true);
}

function valueOf(name: string, shell: Shell): string | undefined {
  if (name === 'PWD') return shell.cwd;
  // Only the package manager sets these.
  if (/^(npm_package_|INIT_CWD$)/.test(name)) return `${UNKNOWN}$${name}`;
  if (name !== 'PATH') shell.reads.push(name);
  const holder = [shell.env, shell.unexported, process.env].find((variables) =>
    Object.hasOwn(variables, name),
  );
  return holder?.[name];
}

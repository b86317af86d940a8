/**
 * Suites are written for Python's `re`. This rewrites a pattern as JavaScript (for the `u` flag) that
 * matches the same text: `$`, `.`, `\w` and `\b` differ between the two, as does some of the syntax.
 * Capture group N is named `gN`, so that helper groups do not shift the numbers.
 */
import { type Flags, literal, readClass, readEscape, type Reader, wordBoundary } from './python-regex-chars';

export interface Translation {
  source: string;
  ignoreCase: boolean;
  groups: (string | undefined)[];
}

interface Parser extends Reader {
  groups: (string | undefined)[];
  helpers: number;
}

export function translatePattern(pattern: string): Translation {
  let position = 0;
  const parser: Parser = {
    groups: [],
    helpers: 0,
    // Node 20 has no `(?i:...)`, so a pattern that uses it has each letter written in both cases.
    spellsCases: /\(\?[a-z-]*i[a-z-]*:/.test(pattern),
    take(token) {
      token.lastIndex = position;
      const match = token.exec(pattern) ?? undefined;
      if (match) position = token.lastIndex;
      return match;
    },
  };
  const flags = parser.take(/(?:\(\?[aimsux]+\))*/y)?.[0].replace(/[(?)]/g, '') ?? '';
  const source = readAlternatives(parser, flags);
  if (position < pattern.length) throw new Error('unbalanced parenthesis');
  return { source, ignoreCase: flags.includes('i') && !parser.spellsCases, groups: parser.groups };
}

function readAlternatives(parser: Parser, flags: Flags): string {
  const skipComments = (): unknown =>
    parser.take(flags.includes('x') ? /(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  let source = '';
  for (skipComments(); !parser.take(/(?=\))|$/y); skipComments()) {
    if (parser.take(/\|/y)) {
      source += '|';
      continue;
    }
    if (parser.take(QUANTIFIER)) throw new Error('nothing to repeat');
    const atom = readAtom(parser, flags);
    skipComments();
    source += repeated(parser, atom);
  }
  return source;
}

const QUANTIFIER = /([*+?]|\{(?:\d+|\d*,\d*)\})([?+]?)/y;

function repeated(parser: Parser, atom: string): string {
  const [, times, manner] = parser.take(QUANTIFIER) ?? [];
  if (!times) return atom;
  const source = `(?:${atom})${times.replace('{,', '{0,')}`;
  return manner === '+' ? atomic(parser, source) : source + manner;
}

/** A lookahead never gives back what it matched. */
function atomic(parser: Parser, source: string): string {
  const name = `h${++parser.helpers}`;
  return `(?=(?<${name}>${source}))\\k<${name}>`;
}

function readAtom(parser: Parser, flags: Flags): string {
  const character = parser.take(/[^]/uy)?.[0] ?? '';
  switch (character) {
    case '(':
      return readGroup(parser, flags);
    case '[':
      return readClass(parser, flags);
    case '\\':
      return readEscapedAtom(parser, flags);
    case '.':
      return flags.includes('s') ? '[^]' : '[^\\n]';
    case '^':
      return flags.includes('m') ? '(?:^|(?<=\\n))' : '^';
    case '$':
      return flags.includes('m') ? '(?=\\n|$)' : '(?=\\n?$)';
    default:
      return literal(parser, character, flags);
  }
}

function readEscapedAtom(parser: Parser, flags: Flags): string {
  if (parser.take(/A/y)) return '^';
  if (parser.take(/[Zz]/y)) return '$';
  const [boundary] = parser.take(/[bB]/y) ?? [];
  if (boundary) return wordBoundary(flags, boundary === 'b');
  const [, number, name] = parser.take(/(?![0-7]{3})([1-9]\d?)|k<([^>]+)>/y) ?? [];
  if (number ?? name) return backReference(parser, name ?? Number(number));
  const escape = readEscape(parser, flags);
  if ('character' in escape) return literal(parser, escape.character, flags);
  return `[${escape.negated ? '^' : ''}${escape.members}]`;
}

function backReference({ groups }: Parser, group: string | number): string {
  const number = typeof group === 'number' ? group : groups.indexOf(group) + 1;
  if (number < 1 || number > groups.length) throw new Error(`there is no group ${group} to refer to`);
  return `\\k<g${number}>`;
}

function readGroup(parser: Parser, flags: Flags): string {
  const body = (innerFlags: Flags = flags): string => {
    const source = readAlternatives(parser, innerFlags);
    if (!parser.take(/\)/y)) throw new Error('a "(" is never closed');
    return source;
  };
  const [lookaround] = parser.take(/\?<?[=!]/y) ?? [];
  if (lookaround) return `(${lookaround}${body()})`;
  if (parser.take(/\?>/y)) return atomic(parser, body());
  const [, referred] = parser.take(/\?P=([^)]+)\)/y) ?? [];
  if (referred) return backReference(parser, referred);
  const [scoped, on = '', off = ''] = parser.take(/\?([aimsux]*)(?:-([imsx]+))?:/y) ?? [];
  if (scoped) return `(?:${body((flags + on).replace(/./g, (flag) => (off.includes(flag) ? '' : flag)))})`;
  if (parser.take(/\?[aimsux]+\)/y)) throw new Error('flags such as (?i) must stand at the start');

  const [, name] = parser.take(/\?P?<([^\s\d<>()][^\s<>()]*)>/y) ?? [];
  if (name === undefined && parser.take(/\?/y)) throw new Error('this kind of "(?" group is not supported');
  if (name !== undefined && parser.groups.includes(name)) throw new Error(`two groups are named ${name}`);
  return `(?<g${parser.groups.push(name)}>${body()})`;
}

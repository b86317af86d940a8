/** The parts of a Python pattern that stand for one character: literals, escapes and classes. */

/** The letters of the flags in force, such as `im`. */
export type Flags = string;

export interface Reader {
  /** Consumes a sticky token if it comes next. */
  take(token: RegExp): RegExpExecArray | undefined;
  /** Case is ignored by writing out both cases, and not by the engine's flag. */
  spellsCases: boolean;
}

type Member = { character: string } | { members: string; negated: boolean };

const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ASCII_SETS: Record<string, string> = { d: '0-9', s: ' \\t-\\r', w: 'A-Za-z0-9_' };
const UNICODE_SETS: Record<string, string> = {
  d: '\\p{Nd}',
  s: '\\p{White_Space}\\x1c-\\x1f',
  w: '\\p{L}\\p{N}_',
};

function shorthandSet(letter: string, flags: Flags): string {
  return (flags.includes('a') ? ASCII_SETS : UNICODE_SETS)[letter] ?? '';
}

function codePoint(character: string): number {
  return character.codePointAt(0) ?? 0;
}

function escaped(character: string): string {
  return /^[a-z]$/i.test(character) ? character : `\\u{${codePoint(character).toString(16)}}`;
}

/** The other cases of the characters in a range, where the engine's flag does not supply them. */
function otherCases(reader: Reader, flags: Flags, first: string, last: string): string {
  if (!reader.spellsCases || !flags.includes('i')) return '';
  const others = new Set<string>();
  for (let code = codePoint(first); code <= Math.min(codePoint(last), 0xffff); code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()])
      if (other !== character && other.length === 1) others.add(escaped(other));
  }
  return [...others].join('');
}

export function literal(reader: Reader, character: string, flags: Flags): string {
  const others = otherCases(reader, flags, character, character);
  return others ? `[${escaped(character)}${others}]` : escaped(character);
}

export function wordBoundary(flags: Flags, isBoundary: boolean): string {
  const word = `[${shorthandSet('w', flags)}]`;
  const [afterWord, afterOther] = isBoundary ? ['!', '='] : ['=', '!'];
  return `(?:(?<=${word})(?${afterWord}${word})|(?<!${word})(?${afterOther}${word}))`;
}

/** Reads what follows a backslash. */
export function readEscape(reader: Reader, flags: Flags): Member {
  const [set] = reader.take(/[dsw]|p\{[\w=]+\}/iy) ?? [];
  if (set) {
    const members = set.length > 1 ? `\\p${set.slice(1)}` : shorthandSet(set.toLowerCase(), flags);
    return { members, negated: /^[A-Z]/.test(set) };
  }
  const [hex] = reader.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y) ?? [];
  if (hex) return { character: String.fromCodePoint(parseInt(hex.slice(1), 16)) };
  const [octal] = reader.take(/[0-7]{1,3}/y) ?? [];
  if (octal) return { character: String.fromCodePoint(parseInt(octal, 8)) };
  const [character] = reader.take(/[^]/uy) ?? [];
  if (character === undefined) throw new Error('it ends in a backslash');
  if (!CONTROLS[character] && /[a-z\d]/i.test(character)) throw new Error(`unknown escape \\${character}`);
  return { character: CONTROLS[character] ?? character };
}

function readMember(reader: Reader, flags: Flags): Member {
  const [character] = reader.take(/[^]/uy) ?? [];
  if (character === undefined) throw new Error('a "[" is never closed');
  return character === '\\' ? readEscape(reader, flags) : { character };
}

/** Reads what follows a `[`. A `]` that comes first is a member. */
export function readClass(reader: Reader, flags: Flags): string {
  const negation = reader.take(/\^/y) ? '^' : '';
  let members = '';
  // A JavaScript class cannot hold the complement of several sets, which is what `\W` is here.
  const complements: string[] = [];
  do {
    const first = readMember(reader, flags);
    const last = reader.take(/-(?=[^\]])/y) ? readMember(reader, flags) : first;
    if ('character' in first && 'character' in last) {
      members += `${escaped(first.character)}-${escaped(last.character)}`;
      members += otherCases(reader, flags, first.character, last.character);
    } else if (last !== first || 'character' in first) {
      throw new Error('a range cannot start or end with a set such as \\w. Write the dash as \\-');
    } else if (first.negated) complements.push(first.members);
    else members += first.members;
  } while (!reader.take(/\]/y));

  if (complements.length === 0) return `[${negation}${members}]`;
  // No character may fit two branches, or repeating the class would backtrack without end.
  const isOutside = `(?![${members}])${complements.map((set) => `(?=[${set}])`).join('')}`;
  const isEverything = complements.some((set) => members.includes(set));
  if (isEverything) return negation ? '[]' : '[^]';
  return negation ? `(?:${isOutside}[^])` : `(?:(?!${isOutside})[^])`;
}

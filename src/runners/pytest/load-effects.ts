/**
 * What loading a Python module can do to the rest of the process. All test files share one process, so that much
 * of every loaded module is an input of them all. Constants, and functions that do not run on load, are left out.
 */
import { readFileSync } from 'node:fs';
import { shortDigest } from '../../inputs/digest';
import type { Listing } from '../../project/listing';

interface Line {
  indent: number;
  /** One logical line, without comments. */
  text: string;
  /** The same with its strings emptied. */
  code: string;
}

const TOKEN =
  /#.*|("""|''')(?:\\[^]|[^\\])*?\1|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|\\\n|[^#"'\\()[\]{}\n]+|[^]/g;

const KEYWORD =
  /^(if|elif|while|in|not|and|or|is|else|return|yield|assert|except|for|with|as|lambda|raise|case|match)$/;
/** Functions, decorators and base classes that change nothing but their own result. */
const HARMLESS =
  /^(?:(?:pytest|typing|functools|itertools|dataclasses|enum|abc|collections|contextlib|pathlib|math|re|os\.path|hypothesis|mock|unittest(?:\.mock)?)\.(?!.*(?:start|register_|chdir))[\w.]+|(?:\w+\.)?(?:getLogger|getenv|environ\.get|setter|deleter)|bool|bytes|dict|float|frozenset|int|len|list|max|min|object|range|set|sorted|str|sum|tuple|zip|isinstance|hasattr|property|staticmethod|classmethod|abstractmethod|overload|cache|lru_cache|cached_property|wraps|(?:async)?contextmanager|dataclass|field|namedtuple|auto|fixture|given|patch(?:\.\w+)?|Path|Decimal|TypeVar|ABC|Generic|Protocol|NamedTuple|TypedDict|\w*(?:Enum|TestCase|Error|Exception|Warning))$/;

const IMPORT = /^(?:from\s+(?!__future__)\S+\s+)?import\b([^;]*)$/;
const BRANCH = /^(if|elif|else|try|except|finally|for|while|with|match|case|return|raise)\b/;

/** `subject` is a path, a colon, and the names for `seen`. A module that is gone is like one without effects. */
export function loadEffectsDigest(listing: Listing, subject: string): string {
  const colon = subject.lastIndexOf(':');
  const [path, seen] = [subject.slice(0, colon), subject.slice(colon + 1).split(' ')];
  const stats = listing.stat(path);
  if (!stats?.isFile()) return shortDigest('');
  return listing.cache.get(`load-effects ${subject}`, stats, () =>
    shortDigest(loadEffects(readFileSync(listing.absolute(path), 'utf8'), seen)),
  );
}

/** Empty if it has no effects. `seen` names what it imported, and its functions that ran while a module was loading. */
export function loadEffects(source: string, seen: readonly string[]): string {
  const all = logicalLines(source);
  const lines = runOnLoad(all, seen);
  const uses = wordsIn(all.filter(({ code }) => !IMPORT.test(code)));
  const kept = new Set(
    lines.filter(({ code }) => (IMPORT.test(code) ? isNewForEffect(code, uses, seen) : isEffect(code))),
  );
  if (kept.size === 0) return '';
  for (const line of lines) if (BRANCH.test(line.code) || line.code.startsWith('def ')) kept.add(line);
  // The values that the effects are made from, and those that went into these.
  for (let size = 0; size < kept.size;) {
    size = kept.size;
    const mentioned = wordsIn([...kept]);
    for (const line of lines) if (namesBound(line.code).some((name) => mentioned.has(name))) kept.add(line);
  }
  return lines.flatMap((line) => (kept.has(line) ? `${line.indent} ${line.text}` : [])).join('\n');
}

function logicalLines(source: string): Line[] {
  const lines: Line[] = [];
  let [text, code, depth] = ['', '', 0];
  for (const [token] of `${source.replaceAll('\r\n', '\n')}\n`.matchAll(TOKEN)) {
    if (token.startsWith('#') || token === '\\\n') continue;
    depth = Math.max(0, depth + Number('([{'.includes(token)) - Number(')]}'.includes(token)));
    text += token;
    code += /^["']/.test(token) ? '""' : token;
    if (token !== '\n' || depth > 0) continue;
    if (code.trim()) lines.push({ indent: code.search(/\S/), text: text.trim(), code: code.trim() });
    text = code = '';
  }
  return lines;
}

function runOnLoad(lines: Line[], ran: readonly string[]): Line[] {
  let skippedFrom = Infinity;
  return lines.flatMap((line) => {
    if (line.indent > skippedFrom) return [];
    const [header = '', name] = /^(?:async\s+)?def\s+(\w+)/.exec(line.code) ?? [];
    const isSkipped =
      name === undefined ? /^if __name__ == .__main__.:/.test(line.text) : !ran.includes(name);
    skippedFrom = isSkipped ? line.indent : Infinity;
    if (!isSkipped) return line;
    // pytest calls a hook for other files too.
    if (name?.startsWith('pytest_')) return { ...line, text: header, code: `${name}()` };
    // Default values are worked out at once.
    const defaults = name ? /^\(((?!\)\s*(:|->))[^])*/.exec(line.code.slice(header.length))?.[0] : undefined;
    return defaults?.match(/=[^,]*\(/) ? { ...line, text: defaults, code: `${defaults})` } : [];
  });
}

/** An import that is added and never used is there for what loading it does. */
function isNewForEffect(code: string, uses: ReadonlySet<string>, seen: readonly string[]): boolean {
  return importedNames(code).some(([name, as]) => !seen.includes(name) && !uses.has(as));
}

function importedNames(code: string): [name: string, as: string][] {
  const items = IMPORT.exec(code)?.[1]?.matchAll(/(?:\w+\.)*([\w*]+)(?:\s+as\s+(\w+))?/g) ?? [];
  return [...items].map(([, name = '', as = name]) => [name, as]);
}

function isEffect(code: string): boolean {
  const decorator = /^@\s*([\w.]+)/.exec(code)?.[1];
  if (decorator !== undefined) return !HARMLESS.test(decorator);
  const bases = /^class\s+\w+\s*\((.*?)\)\s*:/s.exec(code)?.[1];
  if (bases !== undefined)
    return (withoutBrackets(bases).match(/[\w.]+/g) ?? []).some((base) => !HARMLESS.test(base));
  const callees = [...code.replace(/^(async\s+)?def\s+\w+/, '').matchAll(/(?<![\w.])([\w.]+|[)\]])\s*\(/g)];
  if (callees.some(([, callee = '']) => !KEYWORD.test(callee) && !HARMLESS.test(callee))) return true;
  const statement = withoutBrackets(code).replace(/^(?!else|try|finally|except)\w+\s*:[^=]*/, '');
  const changesAnother = /[.\]][^=]*(?<![=!<>])=(?!=)|[-+*/|&^%]=|\b(del|global|pytest_plugins)\b/;
  return changesAnother.test(statement);
}

/** Each outermost pair of brackets becomes one `]`. */
function withoutBrackets(code: string): string {
  let depth = 0;
  return code.replace(/[([{]|[)\]}]|[^()[\]{}]+/g, (token) => {
    if ('([{'.includes(token)) return (depth++, '');
    if (')]}'.includes(token)) return --depth === 0 ? ']' : '';
    return depth === 0 ? token : '';
  });
}

function namesBound(code: string): string[] {
  if (IMPORT.test(code)) return importedNames(code).map(([, as]) => as);
  return /^[\w\s,()]+(?=(:[^=]*)?=(?!=))/.exec(code)?.[0].match(/\w+/g) ?? [];
}

function wordsIn(lines: Line[]): Set<string> {
  return new Set(lines.flatMap(({ text }) => text.match(/\w+/g) ?? []));
}

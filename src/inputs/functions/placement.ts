/** Tells which functions of a source file ran, from V8's ranges in the code that was compiled from it. */
import { decodedMappings, TraceMap } from '@jridgewell/trace-mapping';
import { remember } from '../../project/collections';
import { withoutBom } from '../../project/files';
import type { FunctionRange } from '../recorder/events';
import type { Part } from './outline';

/** Gives the parts that provably did not run, or `undefined` if the ranges cannot be placed. */
export type Placement = (ranges: FunctionRange[]) => Set<Part> | undefined;

const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json;(?:charset=utf-8;)?base64,([\w+/=]+)/g;
/** A word, which a compiler may have turned into a property of an import. */
const WORD = /[\w$]+/y;
const COMPILED_WORD = /(?:\(0,\s*)?([\w$]+)(?:\.([\w$]+))?/y;
/** A character of the source beside the one that it was compiled to: the same bracket, or two quotes. */
const SAME_MARK = /^(?:([[{}])\1|['"`]{2})$/;
/** A map that is right agrees on nearly every word. One that a plugin left behind agrees on few. */
const AGREEMENT_NEEDED = 0.8;

/** For a file that ran as it is written, or with its types blanked out. */
export function placeDirectly(parts: Part[], source: string): Placement {
  const ends = new Set(parts.map((part) => part.functionEnd));
  // V8 also counts a class's field initialisers as a function, which ends with a field or with the class.
  const endsLikeFunction = ([start, end]: FunctionRange): boolean =>
    start === 0 || ends.has(end) || /^[;}]|^.[;\r\n]/s.test(source.slice(end - 1, end + 1));
  return (ranges) => {
    // Node appends a short comment to a file whose types it strips.
    const length = Math.max(source.length, ...ranges.map(([, end]) => end));
    if (!hasRun(ranges, length) || !ranges.every(endsLikeFunction)) return undefined;
    const innermostFirst = bySize(ranges).reverse();
    // The range must start before the body. One that starts with it is a nested function.
    const around = (part: Part): FunctionRange | undefined =>
      innermostFirst.find(([start, end]) => start < part.start && end >= part.end);
    return new Set(parts.filter((part) => part.parent && around(part)?.[2] === 0));
  };
}

/** For compiled code with an inline source map. */
export function placeThroughMap(parts: Part[], source: string, code: string): Placement {
  const offsets = compiledOffsets(parts, source, code);
  return (ranges) => {
    const idle = offsets && idleOffsets(ranges, code.length);
    if (!idle) return undefined;
    return new Set(parts.filter((part) => part.parent && offsets.get(part)?.every((offset) => idle[offset])));
  };
}

/** Without a count for the script as a whole, the counts for its functions mean nothing. */
function hasRun(ranges: FunctionRange[], length: number): boolean {
  return ranges.some(([start, end, ran]) => start === 0 && end === length && ran);
}

/** Outermost first. */
function bySize(ranges: FunctionRange[]): FunctionRange[] {
  return ranges.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]));
}

/** Marks each offset whose innermost function did not run. */
function idleOffsets(ranges: FunctionRange[], length: number): Uint8Array | undefined {
  if (!hasRun(ranges, length)) return undefined;
  const idle = new Uint8Array(length);
  for (const [start, end, ran] of bySize(ranges)) idle.fill(1 - ran, start, end);
  return idle;
}

/** Where each body's own words ended up in the compiled code. */
function compiledOffsets(parts: Part[], source: string, code: string): Map<Part, number[]> | undefined {
  const encoded = [...code.matchAll(INLINE_MAP)].at(-1)?.[1];
  if (encoded === undefined) return undefined;
  const map = new TraceMap(Buffer.from(encoded, 'base64').toString());
  const content = map.sourcesContent?.[0];
  if (map.sources.length !== 1 || (typeof content === 'string' && withoutBom(content) !== source))
    return undefined;

  const owners = new Uint32Array(source.length);
  parts.forEach((part, position) => {
    // With its closing brace, which is all that an empty body has.
    owners.fill(position, part.start, part.functionEnd);
    for (const { start, end } of part.nested) owners.fill(0, start, end);
  });
  const [sourceLines, codeLines] = [lineStarts(source), lineStarts(code)];
  // vitest puts a wrapper in front of the first line, and its map does not know.
  const wrapper = /^'use strict';async \([^)]*\)=>\{\{/.exec(code)?.[0].length ?? 0;
  const [ofWords, ofMarks] = [new Map<Part, number[]>(), new Map<Part, number[]>()];
  let [words, agreeing] = [0, 0];
  decodedMappings(map).forEach((segments, line) => {
    for (const [column, , sourceLine = -1, sourceColumn = 0] of segments) {
      const from = (sourceLines[sourceLine] ?? NaN) + sourceColumn;
      const to = (codeLines[line] ?? NaN) + column + (line === 0 ? wrapper : 0);
      const part = owners[from] ? parts[owners[from]] : undefined;
      if (!part) continue;
      if (SAME_MARK.test(`${source[from]}${code[to]}`)) remember(ofMarks, part, () => []).push(to);
      const [word, compiled] = [matchAt(WORD, source, from), matchAt(COMPILED_WORD, code, to)];
      if (!word || !compiled) continue;
      words++;
      if (!compiled.includes(word[0])) continue;
      agreeing++;
      remember(ofWords, part, () => []).push(to);
    }
  });
  if (agreeing < words * AGREEMENT_NEEDED) return undefined;
  // Marks say too little of whether a map is right, so they only place the bodies that have no word.
  return new Map([...ofMarks, ...ofWords]);
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function lineStarts(text: string): number[] {
  return [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
}

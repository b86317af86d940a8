import { LIMITS } from '../../project/limits';
import type { TextExpectation } from '../suite/model';
import { clip, excerpt, firstDifference, nearestMiss } from './excerpt';
import { asText, isDeeperThan, isRecord, jsonIn, parsePath, valuesAt } from './json';
import { search } from './regex';
import type { Mask } from './secrets';
import { fill, fillData, fillPattern, type Lookup } from './variables';

/** A response, or one tool's output. */
export interface Subject {
  text: string;
  /** The part that is data, where the text also has diagnostics: a command's stdout. */
  data?: string | undefined;
  /** An MCP result's structured content. */
  json?: unknown;
}

export interface Finding {
  /** Words why the expectation is not met. It waits for the mask, as an excerpt could cut a secret in two. */
  failure?: ((mask: Mask) => string) | undefined;
  captures?: Capture[] | undefined;
}

export interface Capture {
  value: string;
  /** In order of preference. */
  from: 'named group' | 'group' | 'json';
}

export interface Context {
  lookup: Lookup;
  saveAs: string | undefined;
}

export function checkText(expectation: TextExpectation, subject: Subject, context: Context): Finding {
  if (expectation.kind === 'json') return checkJson(expectation, subject, context.lookup);
  if (expectation.kind === 'regex') return checkRegex(expectation.text, subject, context);
  const wanted = fill(expectation.text, context.lookup);
  const unless = (holds: boolean, verb: string, text: string, locate: typeof nearestMiss): Finding => {
    if (holds) return {};
    return {
      failure(mask) {
        const [shown, sought] = [mask(text), mask(wanted)];
        const index = locate(shown, sought);
        return `expected ${verb} ${excerpt(sought, expectation.kind === 'equals' ? index : -1)}, got ${excerpt(shown, index)}`;
      },
    };
  };
  const { text, data = text } = subject;
  switch (expectation.kind) {
    case 'contains':
      return unless(text.includes(wanted), 'to contain', text, nearestMiss);
    case 'not_contains':
      return unless(!text.includes(wanted), 'not to contain', text, (shown, sought) => shown.indexOf(sought));
    case 'equals':
      return unless(comparable(data) === comparable(wanted), 'to equal', data, firstDifference);
  }
}

/** Commands and YAML blocks end their text with a line break that nobody means. */
function comparable(text: string): string {
  const lines = text.split(/\r?\n/);
  return lines.slice(0, lines.findLastIndex(Boolean) + 1).join('\n');
}

function checkRegex(written: string, { text, data = text }: Subject, { lookup, saveAs }: Context): Finding {
  const pattern = fillPattern(written, lookup);
  const match = search(pattern, data, saveAs) ?? (data === text ? undefined : search(pattern, text, saveAs));
  if (match?.captured !== undefined) {
    return { captures: [{ value: match.captured, from: match.isNamed ? 'named group' : 'group' }] };
  }
  if (match) return {};
  return {
    failure(mask) {
      const shown = mask(text);
      const words = written.replace(/^\(\?\w+\)|\\[a-z]|\[[^\]]*\]/gi, ' ').trim();
      return `expected to match /${mask(fill(written, lookup))}/, got ${excerpt(shown, nearestMiss(shown, words))}`;
    },
  };
}

function checkJson(
  expectation: Extract<TextExpectation, { kind: 'json' }>,
  subject: Subject,
  lookup: Lookup,
): Finding {
  const { path, value } = expectation;
  const { text, data = text } = subject;
  const steps = parsePath(path).map((step) => step && fill(step, lookup));
  // An MCP result can have structured content and a text that is JSON of another shape.
  const documents = [subject.json, jsonIn(data)].filter((document) => document !== undefined);
  if (documents.some((document) => isDeeperThan(LIMITS.nesting, document))) {
    return { failure: () => `expected JSON, got some that nests more than ${LIMITS.nesting} deep` };
  }
  const json = documents.find((document) => valuesAt(document, steps).length > 0) ?? documents[0];
  const values = json === undefined ? [] : valuesAt(json, steps);
  const found = values.find((actual) => value === undefined || isSameData(actual, value, lookup));
  if (Number.isInteger(found) && !Number.isSafeInteger(found)) {
    return { failure: () => `the number at ${path} is too large to read exactly. Use a regex for it` };
  }
  if (found !== undefined) return { captures: [{ value: asText(found), from: 'json' }] };
  return {
    failure(mask) {
      const show = (shown: unknown): string => clip(mask(JSON.stringify(shown)), 300);
      const wanted = `expected JSON with ${value === undefined ? 'a value' : show(fillData(value, lookup))} at ${path}`;
      if (json === undefined) return `${wanted}, got text that is not JSON: ${excerpt(mask(text))}`;
      if (values.length === 0) return `${wanted}, got nothing there in ${show(json)}`;
      return `${wanted}, got ${show(values.length === 1 ? values[0] : values)}`;
    },
  };
}

/** Types must agree, except with a variable: that is always text, whatever it was captured from. */
function isSameData(actual: unknown, written: unknown, lookup: Lookup): boolean {
  if (typeof written === 'string') {
    const filled = fill(written, lookup);
    return filled === (filled === written ? actual : asText(actual));
  }
  if (Array.isArray(written)) {
    if (!Array.isArray(actual) || actual.length !== written.length) return false;
    return written.every((item, i) => isSameData(actual[i], item, lookup));
  }
  if (!isRecord(written)) return actual === written;
  return (
    isRecord(actual) &&
    Object.keys(actual).length === Object.keys(written).length &&
    hasData(actual, written, lookup)
  );
}

/** Whether `actual` has each written key with its value. It may have more. */
export function hasData(actual: unknown, written: Record<string, unknown>, lookup: Lookup): boolean {
  return Object.entries(written).every(([key, value]) =>
    valuesAt(actual, [fill(key, lookup)]).some((found) => isSameData(found, value, lookup)),
  );
}

/** JUnit XML, in the form that CI systems read. */
import { stripVTControlCharacters } from 'node:util';

export interface JUnitCase {
  name: string;
  classname: string;
  /** `error`: it could not be judged. */
  outcome: 'passed' | 'failure' | 'error' | 'skipped';
  message?: string | undefined;
  output?: string | undefined;
  durationMs?: number | undefined;
}

export interface JUnitSuite {
  name: string;
  timestamp?: string | undefined;
  cases: JUnitCase[];
}

type Attributes = Record<string, string | number | undefined>;

/** XML 1.0 cannot hold these, even as character references. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function escapeXml(text: string, special: RegExp): string {
  return stripVTControlCharacters(text)
    .replace(NOT_XML, '\ufffd')
    .replace(special, (character) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`);
}

function element(name: string, attributes: Attributes, content: string | string[] = []): string[] {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escapeXml(String(value), /[&<>"\t\n\r]/g)}"`,
  );
  const start = `<${name}${pairs.join('')}`;
  if (content.length === 0) return [`${start}/>`];
  if (typeof content === 'string') return [`${start}>${escapeXml(content, /[&<>\r]/g)}</${name}>`];
  return [`${start}>`, ...content.map((line) => `  ${line}`), `</${name}>`];
}

function seconds(cases: JUnitCase[]): string {
  return (cases.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / 1000).toFixed(3);
}

function totals(cases: JUnitCase[]): Attributes {
  const having = (wanted: JUnitCase['outcome']): number =>
    cases.filter(({ outcome }) => outcome === wanted).length;
  return {
    tests: cases.length,
    failures: having('failure'),
    errors: having('error'),
    skipped: having('skipped'),
    time: seconds(cases),
  };
}

function caseElement(testCase: JUnitCase): string[] {
  const { name, classname, outcome, message, output } = testCase;
  return element('testcase', { name, classname, time: seconds([testCase]) }, [
    ...(outcome === 'passed'
      ? []
      : element(outcome, { message: message?.split('\n')[0] }, outcome === 'skipped' ? [] : message)),
    ...(output ? element('system-out', {}, output) : []),
  ]);
}

export function junitDocument(name: string, suites: JUnitSuite[]): string {
  const body = suites.flatMap(({ name: suiteName, timestamp, cases }) =>
    element('testsuite', { name: suiteName, ...totals(cases), timestamp }, cases.flatMap(caseElement)),
  );
  const root = element('testsuites', { name, ...totals(suites.flatMap(({ cases }) => cases)) }, body);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.join('\n')}\n`;
}

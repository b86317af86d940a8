import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { groupBy } from '../../project/collections';
import { errorMessage } from '../../project/errors';
import { withoutBom } from '../../project/files';
import type { FileReport, ReportEvent } from '../protocol';
import type { Failure } from '../result';

interface Case {
  element: XmlElement;
  /** Whatever might be its file, most specific first. */
  labels: string[];
  /** It has a `file` attribute, so the report does name files. */
  namesFile: boolean;
}

/** Turns a JUnit report into events for `files`, which are absolute. */
export function readJunit(xml: string, files: string[], root: string): ReportEvent[] {
  let top: XmlElement | null;
  try {
    // Reporters copy colour codes into messages, and XML forbids those.
    top = parseXml(stripVTControlCharacters(withoutBom(xml)).replace(/&#(27|x1b);/gi, '')).root;
  } catch (error) {
    const failure = { name: 'The JUnit report', message: errorMessage(error) };
    return [{ type: 'fault', failure }, { type: 'end' }];
  }
  const cases = top ? casesIn(top, [], false) : [];
  const base = baseFolder(cases, files) ?? root;
  const asked = new Set(files);
  const owners = cases.map(({ labels }) =>
    labels.flatMap((label) => [resolve(root, label), resolve(base, label)]).find((path) => asked.has(path)),
  );
  const looksLikeFile = (label: string): boolean => /\.(test|spec)\.\w+$/.test(label);
  const namesNoFile =
    !owners.some(Boolean) && !cases.some((item) => item.namesFile || item.labels.some(looksLikeFile));
  // Such a report can only be trusted for one file at a time. Starts without an end make spx run them apart.
  if (namesNoFile && files.length > 1) return files.map((file) => ({ type: 'start', file }));

  const reports = new Map<string, FileReport>();
  const faults: ReportEvent[] = (top ? suiteErrors(top) : []).map((failure) => ({ type: 'fault', failure }));
  cases.forEach(({ element }, position) => {
    const file = namesNoFile ? files[0] : owners[position];
    const failures = problemsOf(element);
    if (file === undefined)
      return faults.push(...failures.map((failure) => ({ type: 'fault' as const, failure })));
    const report = reports.get(file) ?? { type: 'result', file, passed: 0, skipped: 0, failures: [] };
    const isSkipped =
      childrenOf(element, 'skipped').length > 0 ||
      /^(skipped|disabled|notrun)$/.test(element.attributes.status ?? '');
    if (failures.length > 0) report.failures.push(...failures);
    else report[isSkipped ? 'skipped' : 'passed']++;
    return reports.set(file, report);
  });
  return [...reports.values(), ...faults, { type: 'end' }];
}

function childrenOf(element: XmlElement, ...names: string[]): XmlElement[] {
  return element.children.filter(
    (child): child is XmlElement => child instanceof XmlElement && names.includes(child.name),
  );
}

function casesIn(element: XmlElement, outerLabels: string[], outerNamesFile: boolean): Case[] {
  const { file, filepath, classname, name } = element.attributes;
  const isCase = element.name === 'testcase';
  const labels = [file, filepath, classname, isCase ? undefined : name, ...outerLabels].filter(
    (label) => label !== undefined,
  );
  const namesFile = outerNamesFile || file !== undefined;
  if (isCase) return [{ element, labels, namesFile }];
  return childrenOf(element, 'testsuite', 'testcase').flatMap((child) => casesIn(child, labels, namesFile));
}

/** Some runners name files from their test folder. It is the one folder from which most of the names are files. */
function baseFolder(cases: Case[], files: string[]): string | undefined {
  const labels = new Set(cases.flatMap((item) => item.labels));
  const bases = files.flatMap((file) =>
    [...labels].flatMap((label) => (file.endsWith(`/${label}`) ? file.slice(0, -label.length) : [])),
  );
  const [best, second] = [...groupBy(bases, (base) => base).values()].sort((a, b) => b.length - a.length);
  return best?.length === second?.length ? undefined : best?.[0];
}

function problemsOf(element: XmlElement): Failure[] {
  return childrenOf(element, 'failure', 'error').map((problem) => ({
    name: element.attributes.name ?? 'The suite',
    message: problem.text.trim() || (problem.attributes.message ?? problem.name),
  }));
}

function suiteErrors(element: XmlElement): Failure[] {
  if (element.name === 'testcase') return [];
  return [...problemsOf(element), ...childrenOf(element, 'testsuite').flatMap(suiteErrors)];
}

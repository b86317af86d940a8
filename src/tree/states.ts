/** The state rules. Pure. */
import { childPath, lastName, parentPath } from '../project/paths';
import { RECORD_FILE } from '../project/root';
import type { TestResult } from '../runners/result';
import type { TreeNode } from './load';
import { type RecordedTest, sameBlob } from './record-format';

/** Worst first. `recorded` is a claim that was not run just now, so it ranks below `passing`. */
export const STATES = ['regressed', 'stale', 'pending', 'unknown', 'recorded', 'passing'] as const;
export type State = (typeof STATES)[number];

export interface LocalState {
  local: State;
  reasons: string[];
  /** The files that make it stale. */
  changed?: string[];
}

export function worst(a: State, b: State): State {
  return STATES.indexOf(a) <= STATES.indexOf(b) ? a : b;
}

export function testPath(node: TreeNode, test: RecordedTest): string {
  return childPath(node.testsFolder, test.file);
}

export function nameInRecord(node: TreeNode, file: string): string {
  return node.testsFolder === '.' ? file : file.slice(node.testsFolder.length + 1);
}

/** The node's recorded test files that are still there. */
export function recordedFiles(node: TreeNode): string[] {
  return (node.record?.tests ?? [])
    .map((test) => testPath(node, test))
    .filter((file) => node.tests.has(file));
}

/** A node's own state, first match wins. `results` makes it a check, of the files that it holds. */
export function localState(node: TreeNode, results?: ReadonlyMap<string, TestResult>): LocalState {
  const regressions = results ? regressionsOf(node, results) : [];
  if (regressions.length > 0) return { local: 'regressed', reasons: regressions.sort() };
  const changes = changesSinceRecord(node);
  if (changes.length > 0) {
    return {
      local: 'stale',
      reasons: changes.map(({ reason }) => reason),
      changed: changes.map(({ file }) => file),
    };
  }
  const unrecorded = unrecordedTests(node);
  if (unrecorded.length > 0) return { local: 'pending', reasons: unrecorded };
  if (!node.record || node.record.tests.length + node.record.descendants.length === 0) {
    return { local: 'unknown', reasons: [node.children.length > 0 ? 'not recorded yet' : 'no tests'] };
  }
  const wasChecked = results !== undefined && recordedFiles(node).every((file) => results.has(file));
  return { local: wasChecked ? 'passing' : 'recorded', reasons: [] };
}

function regressionsOf(node: TreeNode, results: ReadonlyMap<string, TestResult>): string[] {
  return (node.record?.tests ?? []).flatMap((test) => {
    const file = testPath(node, test);
    if (!node.tests.has(file)) return `${test.file} is gone`;
    const result = results.get(file);
    return (result && (failureOf(test.file, result) ?? lostCases(test, result))) ?? [];
  });
}

/** Why a result is no pass. A file that config lets skip all its cases is no pass and no failure either. */
export function failureOf(name: string, result: TestResult): string | undefined {
  if (result.outcome === 'passed' || result.excused) return undefined;
  return result.outcome === 'failed' ? `${name} fails` : `${name} is incomplete: ${result.reason}`;
}

export function lostCases({ file, cases = 0 }: RecordedTest, result: TestResult): string | undefined {
  const accounted = result.cases + (result.maySkip ? result.skipped : 0);
  // A module that skips itself whole cannot say how many cases it has.
  if (accounted >= cases || result.excused) return undefined;
  const skips = result.skipped > 0 ? ` (${result.skipped} skipped)` : '';
  return `${file} passes ${result.cases} of ${cases} recorded cases${skips}`;
}

function changesSinceRecord(node: TreeNode): { file: string; reason: string }[] {
  const changes: { file: string; reason: string }[] = [];
  if (!node.record) return changes;
  if (node.isConflicted)
    changes.push({ file: childPath(node.path, RECORD_FILE), reason: 'its record is conflicted' });
  for (const test of node.record.tests) {
    const file = testPath(node, test);
    const blob = node.tests.get(file);
    if (blob === undefined) changes.push({ file, reason: `${test.file} is gone` });
    else if (test.blob && !sameBlob(test.blob, blob))
      changes.push({ file, reason: `${test.file} was edited` });
  }
  const noteChild = (name: string, verb: string): number =>
    changes.push({
      file: childPath(node.path, `${name}/${RECORD_FILE}`),
      reason: `the record of ${name} ${verb}`,
    });
  const recorded = new Map(node.record.descendants.map((child) => [child.path, child.record_blob]));
  for (const { path, recordBlob } of node.children) {
    if (recordBlob === undefined) continue;
    const name = lastName(path);
    if (!sameBlob(recorded.get(name), recordBlob))
      noteChild(name, recorded.has(name) ? 'changed' : 'appeared');
    recorded.delete(name);
  }
  for (const name of recorded.keys()) noteChild(name, 'vanished');
  return changes;
}

function unrecordedTests(node: TreeNode): string[] {
  const strays = node.strays.map((stray) => `${lastName(stray.path)} ${stray.reason}`);
  // No recorded file is gone by this point, so equal counts mean equal sets.
  if (node.tests.size === node.record?.tests.length) return strays;
  const recorded = new Set(recordedFiles(node));
  const files = [...node.tests.keys()].filter((file) => !recorded.has(file));
  return [...files.map((file) => `${nameInRecord(node, file)} is not recorded`), ...strays];
}

/** Each node's aggregate: the worst of its own state and all below it. Nodes come before their children. */
export function aggregate(nodes: readonly { path: string; local: State }[]): Map<string, State> {
  const states = new Map(nodes.map((node) => [node.path, node.local]));
  for (const { path } of nodes.toReversed()) {
    const parent = parentPath(path);
    const [own, above] = [states.get(path), states.get(parent)];
    if (own && above) states.set(parent, worst(own, above));
  }
  return states;
}

/** Decides what `record` writes, from the tree and the results of a run. Pure. */
import { blobId } from '../project/hash';
import { compareText, lastName } from '../project/paths';
import type { TestResult } from '../runners/result';
import type { TreeNode } from './load';
import {
  formatRecord,
  type RecordedChild,
  type RecordedTest,
  sameBlob,
  type TestRecord,
} from './record-format';
import { failureOf, localState, lostCases, nameInRecord, testPath } from './states';

export interface RecordPolicy {
  /** Lets recorded files, cases and children be dropped. */
  prune?: boolean | undefined;
  /** Records around tests that were never recorded. */
  allowPending?: boolean | undefined;
  /** Moves `passed_at` also where nothing else changes. */
  refresh?: boolean | undefined;
}

export interface PlanInput extends RecordPolicy {
  /** The nodes to record. Others below them are only inspected. */
  selected: ReadonlySet<TreeNode>;
  results: ReadonlyMap<string, TestResult>;
  now: string;
}

export interface Refusal {
  path: string;
  reasons: string[];
  /** The flag or the order of work that would get past it, where there is one. */
  needs?: 'prune' | 'descendants' | undefined;
}

export interface RecordPlan {
  /** Children before parents, so that a kill part-way leaves parents stale and never falsely recorded. */
  writes: { before: TreeNode; after: TreeNode; text: string | undefined }[];
  refused: Refusal[];
}

interface Visited {
  /** The node as it will be. */
  node: TreeNode;
  /** What keeps the nodes above it from being recorded. */
  obstacles: string[];
}

export function planRecords(tops: readonly TreeNode[], input: PlanInput): RecordPlan {
  const plan: RecordPlan = { writes: [], refused: [] };
  const visit = (before: TreeNode): Visited => {
    const below = before.children.map(visit);
    const node = { ...before, children: below.map((child) => child.node) };
    const obstacles = below.flatMap((child) => child.obstacles);
    if (!input.selected.has(before)) return { node, obstacles: [...obstacles, ...obstacleOf(node, input)] };

    const { record, failures, drops } = nextRecord(node, input);
    const own = [...failures, ...(input.prune ? [] : drops)];
    if (own.length + obstacles.length > 0) {
      const needs = failures.length > 0 ? undefined : own.length > 0 ? 'prune' : 'descendants';
      plan.refused.push({ path: node.path, reasons: [...own, ...obstacles], needs });
      return {
        node,
        obstacles: own.length > 0 ? [...obstacles, `${node.path} cannot be recorded`] : obstacles,
      };
    }
    if (!node.isConflicted && isSameRecord(node.record, record)) return { node, obstacles };
    const text = record && formatRecord(record);
    const after = { ...node, record, recordBlob: text && blobId(text), isConflicted: false };
    plan.writes.push({ before, after, text });
    return { node: after, obstacles };
  };
  tops.forEach(visit);
  return plan;
}

/** Why a node that is not being recorded holds up the nodes above it. */
export function obstacleOf(node: TreeNode, input: Pick<PlanInput, 'allowPending' | 'results'>): string[] {
  const { local, reasons } = localState(node, input.results);
  if (local === 'regressed' || local === 'stale' || (local === 'pending' && !input.allowPending)) {
    return [`${node.path} is ${local}: ${reasons.join('; ')}`];
  }
  // Without a record here, a change further down would reach no node above.
  const breaksChain = local === 'unknown' && node.children.some((child) => child.record);
  return breaksChain ? [`${node.path} has recorded children and no record of its own`] : [];
}

interface NextRecord {
  /** `undefined` where there is nothing to record. */
  record: TestRecord | undefined;
  failures: string[];
  drops: string[];
}

function nextRecord(node: TreeNode, input: PlanInput): NextRecord {
  const recorded = new Map(node.record?.tests.map((test) => [testPath(node, test), test]));
  const failures = input.allowPending ? [] : node.strays.map((stray) => `${stray.path} ${stray.reason}`);
  const drops = [...recorded].flatMap(([file, test]) => (node.tests.has(file) ? [] : `${test.file} is gone`));
  const tests: RecordedTest[] = [];
  for (const [file, blob] of node.tests) {
    const [name, old, result] = [nameInRecord(node, file), recorded.get(file), input.results.get(file)];
    if (result?.outcome === 'passed') {
      const lost = old && lostCases(old, result);
      if (lost) drops.push(lost);
      // Cases that may be skipped here still count where they run.
      const cases = lost ? result.cases : Math.max(result.cases, old?.cases ?? 0);
      const isSame = old && !input.refresh && sameBlob(old.blob, blob) && old.cases === cases;
      tests.push(isSame ? old : { file: name, passed_at: input.now, blob, cases });
    } else if (result?.excused) {
      if (old) tests.push(old);
    } else if (old || !input.allowPending) {
      failures.push((result && failureOf(name, result)) ?? `${name} was not run`);
    }
  }
  const descendants = childEntries(node);
  drops.push(...vanishedChildren(node, descendants));
  const isEmpty = tests.length + descendants.length === 0;
  return { record: isEmpty ? undefined : { tests, descendants }, failures, drops };
}

function childEntries(node: TreeNode): RecordedChild[] {
  const recorded = new Map(node.record?.descendants.map((child) => [child.path, child]));
  return node.children.flatMap(({ path, recordBlob }) => {
    if (recordBlob === undefined) return [];
    const old = recorded.get(lastName(path));
    return old && sameBlob(old.record_blob, recordBlob)
      ? old
      : { path: lastName(path), record_blob: recordBlob };
  });
}

/** A child that was only renamed has the same record under a new name, and nothing is dropped. */
function vanishedChildren(node: TreeNode, present: RecordedChild[]): string[] {
  const recorded = node.record?.descendants ?? [];
  const [oldNames, newNames] = [recorded, present].map((list) => new Set(list.map((child) => child.path)));
  const newcomers = present.filter((child) => !oldNames?.has(child.path));
  return recorded.flatMap((old) => {
    if (newNames?.has(old.path)) return [];
    const renamed = newcomers.findIndex((child) => sameBlob(old.record_blob, child.record_blob));
    if (renamed === -1) return `the record of ${old.path} vanished`;
    newcomers.splice(renamed, 1);
    return [];
  });
}

/** Whether two records claim the same, whatever their order and layout. */
function isSameRecord(a: TestRecord | undefined, b: TestRecord | undefined): boolean {
  const normal = ({ tests = [], descendants = [] }: Partial<TestRecord> = {}): string =>
    formatRecord({
      tests: tests.toSorted((x, y) => compareText(x.file, y.file)),
      descendants: descendants.toSorted((x, y) => compareText(x.path, y.path)),
    });
  return normal(a) === normal(b);
}

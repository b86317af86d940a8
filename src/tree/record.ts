import { readFileSync } from 'node:fs';
import { removeClaim, writeClaim } from '../project/claims';
import { SpxError } from '../project/errors';
import { unlessMissing } from '../project/files';
import { blobId } from '../project/hash';
import { withLock } from '../project/lock';
import type { Project } from '../project/project';
import { timestamp } from '../project/time';
import { ownEvidence, testFiles } from './evidence';
import { loadTree, recordPath, type Tree, type TreeNode } from './load';
import { RECORDS_LOCK } from './record-format';
import { obstacleOf, planRecords, type RecordPlan, type RecordPolicy, type Refusal } from './record-plan';
import { describeNodes, type RunResult } from './result';
import { runFiles } from './run';
import { recordedFiles } from './states';
import type { TestOptions } from './test';

const WRITE_TRIES = 50;

export interface RecordOptions extends TestOptions, RecordPolicy {}

export interface RecordResult extends RunResult {
  /** The nodes whose record changed. */
  written: string[];
  refused: Refusal[];
}

/** Runs the targets' tests and records each node whose tests pass and whose descendants hold. */
export async function record(project: Project, options: RecordOptions = {}): Promise<RecordResult> {
  const load = (): Promise<Tree> => loadTree(project, { ...options, mendsConflicts: true });
  const tested = await load();
  const own = new Set([...selection(tested, options)].flatMap((node) => [...node.tests.keys()]));
  // A regressed descendant refuses its ancestors, and only a run or fresh evidence can tell.
  const inherited = tested.nodes.flatMap(recordedFiles).filter((file) => !own.has(file));
  const files = isRefusedAnyway(tested, options) ? [] : [...own, ...inherited];
  const mayReuse = (file: string): boolean => (options.changed ?? false) || !own.has(file);
  const { results, judge } = await runFiles(project, tested, { files, mayReuse, functions: true }, options);

  const tests = [...results.values()].filter((result) => own.has(result.file) || !result.reused);
  const blobsTested = testFiles(tested);
  const planFor = (current: Tree): RecordPlan => {
    // A result says nothing of a file that was edited since.
    for (const [file, blob] of testFiles(current)) if (blobsTested.get(file) !== blob) results.delete(file);
    return planRecords(current.tops, {
      ...options,
      selected: selection(current, options),
      results,
      now: timestamp(),
    });
  };
  let tree = tests.some((result) => !result.reused) ? await load() : tested;
  let plan = planFor(tree);
  for (let tries = 1; !write(project.root, plan); tries++) {
    if (tries === WRITE_TRIES)
      throw new SpxError('SPX_RACE', 'the records keep changing, so nothing was written');
    tree = await load();
    plan = planFor(tree);
  }
  for (const { before, after } of plan.writes) Object.assign(before, after, { children: before.children });

  const refused = files.length > 0 ? plan.refused : plan.refused.map(withoutUnrunFiles);
  const hasClaims = plan.writes.length > 0 || tree.nodes.some((node) => node.record);
  return {
    ok: refused.length === 0 && hasClaims && (tree.strays.length === 0 || (options.allowPending ?? false)),
    nodes: describeNodes(tree, (node) => ownEvidence(judge, node)),
    tests,
    strays: tree.strays,
    written: plan.writes.map(({ after }) => after.path),
    refused,
  };
}

function selection(tree: Tree, options: RecordOptions): Set<TreeNode> {
  return new Set(tree.isAll || options.tree ? tree.nodes : tree.targets.map(({ node }) => node));
}

/** Spares the run when the one target's descendants are in no state for it to be recorded. */
function isRefusedAnyway(tree: Tree, options: RecordOptions): boolean {
  const selected = selection(tree, options);
  const input = { allowPending: options.allowPending, results: new Map() };
  return (
    selected.size === 1 &&
    tree.nodes.some((node) => !selected.has(node) && obstacleOf(node, input).length > 0)
  );
}

function withoutUnrunFiles(refusal: Refusal): Refusal {
  const reasons = refusal.reasons.filter((reason) => !reason.endsWith(' was not run'));
  return { path: refusal.path, reasons, needs: 'descendants' };
}

/** Writes nothing, and says so, if another command has changed one of these records since they were read. */
function write(root: string, { writes }: RecordPlan): boolean {
  const isAsRead = (node: TreeNode): boolean => {
    const content = unlessMissing(() => readFileSync(`${root}/${recordPath(node)}`));
    return (content && blobId(content)) === node.recordBlob;
  };
  const writeAll = (): boolean => {
    if (!writes.every(({ before }) => isAsRead(before))) return false;
    for (const { after, text } of writes) {
      if (text === undefined) removeClaim(root, recordPath(after));
      else writeClaim(root, recordPath(after), text);
    }
    return true;
  };
  return writes.length === 0 || withLock(root, RECORDS_LOCK, writeAll);
}

/** Joins the results of `check --shard` into the result that one whole run would have given. */
import { resolve } from 'node:path';
import * as v from 'valibot';
import { type Evidence, weakest } from '../inputs/evidence';
import { groupBy } from '../project/collections';
import { SpxError } from '../project/errors';
import { readText, withoutBom } from '../project/files';
import { foldersUpwards, lastName, parentPath } from '../project/paths';
import { RECORD_FILE } from '../project/root';
import type { TestResult } from '../runners/result';
import type { CheckResult } from './check';
import { claimsHold, type NodeResult, type RunResult, withAggregates } from './result';
import type { ShardStamp } from './shards';
import { STATES } from './states';

export interface ShardResult extends CheckResult {
  /** Where it was read from, for errors. */
  source: string;
  shard: Required<ShardStamp>;
}

export interface MergedResult extends RunResult {
  merged: { shards: number; commit: string | null };
}

const HOW_TO_SHARD = 'Give it the output of "spx check --shard I/N --json". A single run is shard 1/1.';

const amount = v.pipe(v.number(), v.integer(), v.minValue(0));
const texts = v.array(v.string());
const maybeText = v.optional(v.string());
const evidenceState = v.picklist(['fresh', 'outdated', 'failing', 'none']);
const shardSchema = v.object({
  shard: v.object({
    index: v.pipe(amount, v.minValue(1)),
    total: amount,
    commit: v.nullable(v.string()),
    tree: v.string(),
    files: amount,
    evidence: v.record(
      v.string(),
      v.object({ state: evidenceState, reason: maybeText, changed: v.optional(texts) }),
    ),
  }),
  ok: v.boolean(),
  nodes: v.array(
    v.object({
      path: v.string(),
      local: v.picklist(STATES),
      reasons: texts,
      evidence: v.optional(evidenceState),
      evidenceReason: maybeText,
      changed: v.optional(texts),
      next: maybeText,
    }),
  ),
  tests: v.array(
    v.object({
      file: v.string(),
      outcome: v.picklist(['passed', 'failed', 'incomplete']),
      cases: amount,
      skipped: amount,
      reason: maybeText,
      durationMs: v.optional(v.number()),
      failures: v.optional(v.array(v.object({ name: v.string(), message: v.string() }))),
    }),
  ),
  strays: v.array(v.object({ path: v.string(), reason: v.string() })),
});

export function mergeShardFiles(files: readonly string[], cwd: string = process.cwd()): MergedResult {
  return mergeShards(
    files.map((file) => {
      const text = readText(resolve(cwd, file), file);
      if (text === undefined) throw unmergeable('does not exist', file, HOW_TO_SHARD);
      return parseShardResult(text, file);
    }),
  );
}

export function parseShardResult(text: string, source: string): ShardResult {
  let value: unknown;
  try {
    value = JSON.parse(withoutBom(text));
  } catch {
    throw unmergeable(text.trim() ? 'is not one whole JSON document' : 'is empty', source, HOW_TO_SHARD);
  }
  if (v.is(v.object({ error: v.object({ message: v.string() }) }), value))
    throw unmergeable(`this shard did not finish: ${value.error.message}`, source);
  const [issue] = v.safeParse(shardSchema, value, { abortEarly: true }).issues ?? [];
  if (!issue) return { ...(value as ShardResult), source };
  const fault = `"${v.getDotPath(issue) ?? 'shard'}" is missing or wrong`;
  throw unmergeable(`is not the result of a shard: ${fault}`, source, HOW_TO_SHARD);
}

/** Throws unless these are all the shards of one run, each once and each complete. */
export function mergeShards(given: readonly ShardResult[]): MergedResult {
  const shards = given.toSorted((a, b) => a.shard.index - b.shard.index);
  const [first] = shards;
  if (!first) throw unmergeable('there are no shards to merge', undefined, HOW_TO_SHARD);
  for (const shard of shards) requireSameRun(first, shard);
  requireEachOnce(shards, first.shard.total);
  const tests = gatherTests(shards, first.shard);

  const testsOf = testsByNode(first.nodes, tests);
  const doubts = new Map(shards.flatMap(({ shard }) => Object.entries(shard.evidence)));
  const evidenceOf = ({ file }: TestResult): Evidence => doubts.get(file) ?? { state: 'fresh' };
  const nodes = withAggregates(
    first.nodes.map(({ path }, position) => {
      const views = shards.map((shard) => shard.nodes[position] as NodeResult);
      const own = testsOf.get(path) ?? [];
      return mergeNode(views, own, weakest(own.map(evidenceOf)));
    }),
  );
  return {
    ok: claimsHold(nodes, first.strays) && shards.every(({ ok }) => ok),
    nodes,
    tests,
    strays: first.strays,
    merged: { shards: shards.length, commit: first.shard.commit },
  };
}

/** A test file belongs to the nearest node above it. */
export function testsByNode<Test extends { file: string }>(
  nodes: readonly NodeResult[],
  tests: readonly Test[],
): Map<string | undefined, Test[]> {
  const paths = new Set(nodes.map(({ path }) => path));
  return groupBy(tests, ({ file }) => foldersUpwards(parentPath(file)).find((folder) => paths.has(folder)));
}

function requireSameRun(first: ShardResult, { shard, nodes, source }: ShardResult): void {
  const foreign = (what: string): SpxError =>
    unmergeable(`${what} ${first.source}`, source, 'Merge only the shards of one run, from one commit.');
  const short = (commit: string | null): string => commit?.slice(0, 12) ?? 'none';
  const { commit, total, tree, files } = first.shard;
  if (shard.commit !== commit)
    throw foreign(`is from another commit (${short(shard.commit)}, not ${short(commit)}) than`);
  if (shard.total !== total) throw foreign(`is one of ${shard.total} shards, not of ${total} like`);
  const hasSameNodes =
    nodes.length === first.nodes.length && nodes.every(({ path }, i) => path === first.nodes[i]?.path);
  if (shard.tree !== tree || shard.files !== files || !hasSameNodes)
    throw foreign('checked other records or test files than');
}

function requireEachOnce(shards: readonly ShardResult[], total: number): void {
  const sources = new Map<number, string>();
  for (const { shard, source } of shards) {
    const name = `shard ${shard.index}/${total}`;
    if (shard.index > total) throw unmergeable(`there can be no ${name}`, source, HOW_TO_SHARD);
    const other = sources.get(shard.index);
    if (other !== undefined)
      throw unmergeable(`repeats ${name} of ${other}`, source, 'Give each shard once.');
    sources.set(shard.index, source);
  }
  if (sources.size === total) return;
  let missing = 1;
  while (sources.has(missing)) missing++;
  const more = total - sources.size - 1;
  throw unmergeable(`shard ${missing}/${total} is missing${more > 0 ? `, and ${more} more` : ''}`);
}

/** Undoes the deal: file 1 went to shard 1, file 2 to shard 2, and so on round. */
function gatherTests(shards: readonly ShardResult[], { total, files }: ShardStamp): TestResult[] {
  const tests: TestResult[] = [];
  const seen = new Set<string>();
  for (const { shard, tests: share, source } of shards) {
    const dealt = Math.floor((files + total - shard.index) / total);
    if (share.length !== dealt)
      throw unmergeable(`ran ${share.length} of its ${dealt} files`, source, 'Run it again without --bail.');
    share.forEach((test, turn) => {
      if (seen.has(test.file)) throw unmergeable(`ran ${test.file}, as another shard did`, source);
      seen.add(test.file);
      tests[turn * total + shard.index - 1] = test;
    });
  }
  return tests;
}

/** Shards differ about a node only in what its files showed. All else they read from the same tree. */
function mergeNode(views: NodeResult[], tests: TestResult[], shown: Evidence): NodeResult {
  const regressed = views.filter(({ local }) => local === 'regressed');
  const {
    path,
    local,
    reasons,
    evidence,
    evidenceReason,
    changed = [],
    next,
  } = regressed[0] ?? (views[0] as NodeResult);
  const node: NodeResult = { path, state: local, local: local === 'recorded' ? 'passing' : local, reasons };
  if (regressed.length > 0) node.reasons = [...new Set(regressed.flatMap((view) => view.reasons))].sort();
  if (evidence !== undefined) {
    const lacksFile = node.reasons.some((reason) => reason.endsWith(' is gone'));
    const own: Evidence = lacksFile ? { state: evidence, reason: evidenceReason } : shown;
    const isOwnFile = (file: string): boolean =>
      lastName(file) === RECORD_FILE || tests.some((test) => test.file === file);
    const files = [...(local === 'stale' ? changed.filter(isOwnFile) : []), ...(own.changed ?? [])];
    node.evidence = own.state;
    if (own.reason !== undefined) node.evidenceReason = own.reason;
    if (files.length > 0) node.changed = [...new Set(files)];
  }
  if (next !== undefined && node.local !== 'passing') node.next = next;
  return node;
}

function unmergeable(
  cause: string,
  file?: string,
  hint: string = 'Run that shard again, and merge all of them.',
): SpxError {
  return new SpxError('SPX_SHARDS', cause, { file, hint });
}

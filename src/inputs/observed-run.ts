/** Runs test files under the recorders, and keeps each result with what it was made from. */
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { unlessMissing } from '../project/files';
import { globMatcher } from '../project/glob';
import { blobId } from '../project/hash';
import { Listing } from '../project/listing';
import { writableLocalPath } from '../project/local-state';
import { lastName } from '../project/paths';
import type { Project } from '../project/project';
import { detectRunners, unclaimedError } from '../runners/detect';
import type { RunOptions, TestResult } from '../runners/result';
import type { Batch } from '../runners/runner';
import { prepareBatch, runBatches } from '../runners/session';
import { incomplete } from '../runners/verdict';
import { type Entry, groupInputs, updateEntries } from './cache';
import { type Collected, Collector, doubtOf } from './collect';
import { declaredInputs } from './declared';
import { type Judge, setupDigest } from './evidence';
import type { Input } from './input';
import type { Grain } from './recorder/events';
import { readRecording } from './recording';
import { Snapshot } from './snapshot';

export interface ObserveOptions extends RunOptions {
  functions: boolean;
}

export async function runAndObserve(
  project: Project,
  judge: Judge,
  files: string[],
  options: ObserveOptions,
): Promise<TestResult[]> {
  const { root } = project;
  const { batches, unclaimed } = await detectRunners(
    project,
    judge.snapshot.listing,
    likeliestToFailFirst(judge, files),
  );
  if (unclaimed.length > 0) throw unclaimedError(unclaimed);
  const ready = await Promise.all(batches.map((batch) => prepareBatch(root, batch)));

  const declaredFor = await declaredInputs(project.config);
  const declared = files
    .flatMap((file) => declaredFor(file).wanted)
    .map(([kind, subject]): Input => [kind, subject, '']);
  const startedAt = nextClockTick(root);
  await judge.snapshot.prepare(declared);
  const withdrawn = withdraw(root, judge, files);

  const results: TestResult[] = [];
  const entries: Entry[] = [];
  const setup = setupDigest(project);
  const onSettled = async (settled: TestResult[], batch: Batch, folder: string): Promise<void> => {
    const snapshot = new Snapshot(new Listing(root));
    await snapshot.prepare(declared);
    const collector = new Collector(snapshot, startedAt);
    const grain = options.functions
      ? new (await import('./functions/grain')).FunctionGrain(snapshot, folder)
      : undefined;
    const collect = collector.forBatch(batch, readRecording(folder), grain);
    const collected = settled.map(({ file }): Collected => {
      const own = collect(file);
      const { wanted, isComplete } = declaredFor(file);
      collector.add(own, wanted);
      // A declared file that was deleted during the run has no change time left to show it.
      const isSameList = ([kind, subject]: (typeof wanted)[number]): boolean =>
        snapshot.sources(kind, subject).length === judge.snapshot.sources(kind, subject).length;
      if (!wanted.every(isSameList)) own.unsteady ??= 'a declared input';
      return isComplete ? { ...own, blindSpot: undefined } : own;
    });
    const groups = groupInputs(collected.map((each) => each.inputs));
    settled.forEach((reported, position) => {
      const { file } = reported;
      const blob = judge.blobOf(file) ?? '';
      const content = unlessMissing(() => readFileSync(snapshot.listing.absolute(file)));
      if (!content || blobId(content) !== blob || collector.hasChangedSinceStart(file)) {
        results.push(
          reported.outcome === 'failed' ? reported : incomplete(file, 'it changed during the run'),
        );
        return;
      }
      const { outcome, cases, skipped } = reported;
      const doubt = doubtOf(file, collected[position] as Collected);
      const entry: Entry = {
        file,
        blob,
        setup,
        outcome,
        cases,
        skipped,
        at: Date.now(),
        groups: groups[position] ?? [],
      };
      results.push(reported);
      entries.push(
        keepFinest({ ...entry, ...(doubt && { doubt }), ...(grain && { fine: true }) }, withdrawn.get(file)),
      );
    });
    snapshot.listing.cache.save();
  };

  const alwaysRuns = await globMatcher(project.config.tests?.always_run);
  const grainOf = (batch: Batch): Grain =>
    batch.files.every(alwaysRuns) ? 'none' : options.functions ? 'functions' : 'files';
  const keepOrder =
    (options.bail ?? false) || files.some((file) => judge.holding(file).length === 0 && judge.lastRun(file));
  await runBatches(project, ready, { ...options, grainOf, keepOrder, onSettled });
  updateEntries(root, (earlier) => [...entries, ...earlier]);
  return results;
}

/**
 * Takes back the results that this run is about to replace. However the run then ends, an interruption
 * included, no older pass on these inputs is left to be reused.
 */
function withdraw(root: string, judge: Judge, files: string[]): Map<string, Entry | undefined> {
  const holding = files.flatMap((file) => judge.holding(file));
  const reusable = new Map(files.map((file) => [file, judge.reusablePass(file)]));
  const identity = ({ file, at }: Entry): string => `${at} ${file}`;
  const gone = new Set(holding.map(identity));
  if (gone.size > 0) updateEntries(root, (entries) => entries.filter((entry) => !gone.has(identity(entry))));
  return reusable;
}

/** A run that did not watch functions has just confirmed the earlier one that did. */
function keepFinest(entry: Entry, earlier: Entry | undefined): Entry {
  const confirms =
    entry.outcome === 'passed' && !entry.doubt && !entry.fine && earlier?.cases === entry.cases;
  return confirms && earlier.fine ? { ...earlier, at: entry.at } : entry;
}

function likeliestToFailFirst(judge: Judge, files: string[]): string[] {
  const stem = (path: string): string => lastName(path).replace(/^test_|[._](test|spec)\b|\..*/g, '');
  const rank = (file: string): number[] => {
    const last = judge.lastRun(file);
    if (!last || last.outcome !== 'passed' || last.blob !== judge.blobOf(file)) return [0, 0];
    const changed = judge.changedInputs(last);
    const isNamesake = changed.some(([, subject]) => stem(subject) === stem(file));
    // The less else a test runs, the more it is about what changed.
    const breadth = last.groups.reduce((sum, group) => sum + group.length, 0);
    return [
      isNamesake ? 1 : changed.some(([kind]) => kind === 'code') ? 2 : changed.length > 0 ? 3 : 4,
      breadth,
    ];
  };
  const ranked = files.map((file) => ({ file, rank: rank(file) }));
  const compare = ([a = 0, b = 0]: number[], [c = 0, d = 0]: number[]): number => a - c || b - d;
  return ranked.sort((a, b) => compare(a.rank, b.rank)).map(({ file }) => file);
}

/** A time on the file system's own clock that every earlier change is before, and no later one is. */
function nextClockTick(root: string): number {
  const path = writableLocalPath(root, 'clock');
  const now = (): number => (writeFileSync(path, '.'), statSync(path).ctimeMs);
  const first = now();
  for (const deadline = Date.now() + 2500; Date.now() < deadline;) {
    const next = now();
    if (next > first) return next;
  }
  return first;
}

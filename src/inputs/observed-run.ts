/** Runs test files under the recorders, and keeps each result with what it was made from. */
import { setImmediate } from 'node:timers/promises';
import { globMatcher } from '../project/glob';
import { lastName } from '../project/paths';
import type { Project } from '../project/project';
import { detectRunners, unclaimedError } from '../runners/detect';
import type { RunOptions, TestResult } from '../runners/result';
import type { Batch } from '../runners/runner';
import { prepareBatch, runBatches } from '../runners/session';
import { type Build, buildFirst } from './build';
import { addEntries, type Entry, removeEntries } from './cache';
import { nextClockTick } from './clock';
import { declaredInputs } from './declared';
import { type Judge, setupDigest } from './evidence';
import { findLinks, type LinksTo } from './links';
import type { Grain } from './recorder/events';
import { prepareDeclared, settle, type Settled } from './settle';

export interface ObserveOptions extends RunOptions {
  functions: boolean;
}

export interface ObservedRun {
  results: TestResult[];
  /** The judge from which the files to run were chosen. */
  before: Judge;
  /** Knows what this run showed. */
  judge: Judge;
}

/** `dueFor` is asked again after a build, whose output can confirm a pass or outdate one. */
export async function buildAndRun(
  project: Project,
  judge: Judge,
  dueFor: (judge: Judge) => string[],
  options: ObserveOptions,
): Promise<ObservedRun> {
  const batchesFor = async (given: Judge): Promise<Batch[]> => {
    const files = likeliestToFailFirst(given, dueFor(given));
    const { batches, unclaimed } = await detectRunners(project, given.snapshot.listing, files);
    if (unclaimed.length > 0) throw unclaimedError(unclaimed);
    return batches;
  };
  const batches = await batchesFor(judge);
  const built = await buildFirst(project, judge, batches, options);
  return built
    ? runAndObserve(project, built.judge, await batchesFor(built.judge), { ...options, build: built.build })
    : runAndObserve(project, judge, batches, options);
}

async function runAndObserve(
  project: Project,
  judge: Judge,
  batches: Batch[],
  options: ObserveOptions & { build?: Build },
): Promise<ObservedRun> {
  if (batches.length === 0) return { results: [], before: judge, judge };
  const { root } = project;
  const files = batches.flatMap((batch) => batch.files);
  const ready = await Promise.all(batches.map((batch) => prepareBatch(root, batch)));

  const declaredFor = await declaredInputs(project.config);
  await prepareDeclared(judge.snapshot, files, declaredFor);
  const replaced = withdraw(root, judge, files);
  const start = {
    judge,
    at: nextClockTick(root),
    setup: setupDigest(project),
    functions: options.functions,
    build: options.build,
    declaredFor,
    linksTo: whileRunnerStarts(judge, batches, options),
  };

  // Its failure is met where it is awaited, after the runner has ended.
  start.linksTo.catch(() => undefined);

  const settled: Settled[] = [];
  // A command may start once per file and leaves no recording, so its verdicts are settled together.
  const ofCommands: TestResult[] = [];
  const onSettled = async (verdicts: TestResult[], batch: Batch, folder: string): Promise<void> => {
    if (batch.runner === 'command') ofCommands.push(...verdicts);
    else settled.push(...(await settle(start, batch, verdicts, folder)));
  };

  const alwaysRuns = await globMatcher(project.config.tests?.always_run);
  const grainOf = (batch: Batch): Grain =>
    batch.files.every(alwaysRuns) ? 'none' : options.functions ? 'functions' : 'files';
  const keepOrder =
    (options.bail ?? false) || files.some((file) => judge.holding(file).length === 0 && judge.lastRun(file));
  await runBatches(project, ready, { ...options, grainOf, keepOrder, onSettled });
  if (ofCommands.length > 0) {
    const batch: Batch = {
      runner: 'command',
      cwd: root,
      files: ofCommands.map(({ file }) => file),
      rule: undefined,
      builds: batches.flatMap(({ builds = [] }) => builds),
    };
    settled.push(...(await settle(start, batch, ofCommands)));
  }
  const entries = settled.flatMap(({ entry }) =>
    entry ? keepFinest(entry, judge.reusablePass(entry.file)) : [],
  );
  addEntries(root, entries, replaced);
  return {
    results: settled.map(({ result }) => result),
    before: judge,
    judge: await judge.after(entries, replaced),
  };
}

/**
 * Takes back the passes that this run is about to replace. However the run then ends, an interruption included,
 * no older pass on these inputs is left to be reused. Gives the test for any result that it replaces.
 */
function withdraw(root: string, judge: Judge, files: string[]): (entry: Entry) => boolean {
  const holding = files.flatMap((file) => judge.holding(file));
  const identity = ({ file, at }: Entry): string => `${at} ${file}`;
  const identities = new Set(holding.map(identity));
  const isReplaced = (entry: Entry): boolean => identities.has(identity(entry));
  if (holding.some(({ outcome, doubt }) => outcome === 'passed' && !doubt)) removeEntries(root, isReplaced);
  return isReplaced;
}

/** Does what the analysis of the run will need in the time that a runner takes to start. */
async function whileRunnerStarts(
  judge: Judge,
  batches: Batch[],
  { functions }: ObserveOptions,
): Promise<LinksTo> {
  if (batches.every(({ runner }) => runner === 'command')) return () => [];
  await setImmediate();
  if (functions) await import('./functions/grain');
  return findLinks(judge.snapshot);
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

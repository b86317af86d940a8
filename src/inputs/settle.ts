/** After a runner has ended: makes a cache entry of each verdict, and refuses a file that changed under it. */
import { readFileSync } from 'node:fs';
import { unlessMissing } from '../project/files';
import { blobId } from '../project/hash';
import { Listing } from '../project/listing';
import { effectsMetBefore } from '../runners/pytest/company';
import type { TestResult } from '../runners/result';
import type { Batch } from '../runners/runner';
import { incomplete } from '../runners/verdict';
import { type Build, madeByBuild } from './build';
import { type Entry, groupInputs } from './cache';
import { type Collected, Collector, doubtOf } from './collect';
import type { Declared } from './declared';
import type { Judge } from './evidence';
import type { Input } from './input';
import type { LinksTo } from './links';
import type { Wanted } from './resolution';
import { Snapshot } from './snapshot';

/** What was so when the run began. */
export interface Start {
  judge: Judge;
  /** On the file system's clock. */
  at: number;
  setup: string;
  functions: boolean;
  build: Build | undefined;
  declaredFor: (file: string) => Declared;
  linksTo: Promise<LinksTo>;
}

export interface Settled {
  result: TestResult;
  entry?: Entry;
}

/** Has the snapshot find the files that the config declares as inputs of these tests. */
export function prepareDeclared(
  snapshot: Snapshot,
  files: string[],
  declaredFor: Start['declaredFor'],
): Promise<void> {
  return snapshot.prepare(
    files.flatMap((file) => declaredFor(file).wanted.map((wanted): Input => [...wanted, ''])),
  );
}

/** `folder` holds the run's recordings, if it has any. */
export async function settle(
  start: Start,
  batch: Batch,
  verdicts: TestResult[],
  folder?: string,
): Promise<Settled[]> {
  const snapshot = new Snapshot(new Listing(start.judge.snapshot.listing.root));
  await prepareDeclared(snapshot, batch.files, start.declaredFor);
  const collector = new Collector(snapshot, start.at, await start.linksTo);
  // A failure is never reused, so its verdict need not wait for the analysis of functions.
  const isFine = (verdict: TestResult): boolean => start.functions && verdict.outcome === 'passed';
  const grain =
    folder !== undefined && verdicts.some(isFine)
      ? new (await import('./functions/grain')).FunctionGrain(snapshot, folder)
      : undefined;
  const collect = collector.forBatch(batch, folder);

  const collectAll = (verdict: TestResult): Collected => {
    const collected = collect(verdict.file, isFine(verdict) ? grain : undefined);
    const { wanted, isComplete } = start.declaredFor(verdict.file);
    collector.add(collected, wanted);
    if (batch.runner === 'pytest')
      collector.add(collected, effectsMetBefore(start.judge.lastRun(verdict.file), collected.inputs));
    // A declared file that was deleted during the run has no change time left to show it.
    const lostFiles = (each: Wanted): boolean =>
      snapshot.sources(...each).length < start.judge.snapshot.sources(...each).length;
    if (wanted.some(lostFiles)) collected.unsteady ??= 'a declared input';
    return isComplete ? { ...collected, blindSpot: undefined } : collected;
  };
  const collected = verdicts.map(collectAll);
  const groups = groupInputs(collected.map((each) => each.inputs));
  if (start.build && batch.builds?.length) {
    const [isBuilt, sources] = [madeByBuild(snapshot, start.build), [start.build.sources]];
    collected.forEach(({ inputs }, position) => [...inputs].some(isBuilt) && groups[position]?.push(sources));
  }
  snapshot.listing.cache.save();

  return verdicts.map((result, position): Settled => {
    const { file, outcome, cases, skipped } = result;
    const content = unlessMissing(() => readFileSync(snapshot.listing.absolute(file)));
    const blob = content && blobId(content);
    if (!blob || blob !== start.judge.blobOf(file) || collector.hasChangedSinceStart(file)) {
      return { result: outcome === 'failed' ? result : incomplete(file, 'it changed during the run') };
    }
    const entry: Entry = {
      file,
      blob,
      setup: start.setup,
      outcome,
      cases,
      skipped,
      at: Date.now(),
      groups: groups[position] ?? [],
    };
    const doubt = doubtOf(file, collected[position] as Collected, start.judge.lastRun(file)?.doubt);
    return { result, entry: { ...entry, ...(doubt && { doubt }), ...(isFine(result) && { fine: true }) } };
  });
}

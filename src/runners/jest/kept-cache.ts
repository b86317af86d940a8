/**
 * Keeps jest's cache between runs. jest's own key for a transform leaves out things that it was made from, such
 * as a plugin's code or a file that it inlines. So the cache is kept together with all that jest's processes were
 * seen to read while filling it. It is emptied when any of that changes, and until then all of that is an input
 * of every test, although a warm run no longer reads it.
 */
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Collected, Collector } from '../../inputs/collect';
import { shortDigest } from '../../inputs/digest';
import type { Input } from '../../inputs/input';
import type { Recording } from '../../inputs/recording';
import { Resolver, type Wanted } from '../../inputs/resolution';
import { Snapshot } from '../../inputs/snapshot';
import { loadedIn } from '../../inputs/touches';
import { Listing } from '../../project/listing';
import { readIndex, writeIndex } from '../../project/local-index';
import { writableLocalPath } from '../../project/local-state';
import { withLock } from '../../project/lock';
import { isInside, relativePath } from '../../project/paths';
import type { Batch } from '../runner';

/** Each edit leaves a transform behind, so the cache starts afresh after this long. */
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

interface Contents {
  setup: string;
  since: number;
  /** What the runner's own processes read. */
  read: Input[];
  /** The config above each module, which a transformer may read in native code. */
  configs: Input[];
  /** The scratch folder of the run that is using it. If that run never gives it back, nothing is known of it. */
  borrower?: string | undefined;
}

function nameOf(root: string, { cwd, rule }: Batch): string {
  return `jest-${shortDigest(JSON.stringify([relativePath(root, cwd), rule?.config, rule?.args]))}`;
}

/** The cache folder for the run whose scratch folder is `folder`. */
export function borrowCache(root: string, batch: Batch, folder: string): string {
  const name = nameOf(root, batch);
  const { PATH: _path, ...env } = batch.script?.env ?? {};
  const setup = shortDigest(JSON.stringify([root, process.version, { ...batch.script, env }]));
  return withLock(root, name, () => {
    const kept = readIndex<Contents>(root, name);
    if (kept?.borrower !== undefined && existsSync(kept.borrower)) return join(folder, 'jest');
    const cache = writableLocalPath(root, 'transforms', name);
    const holds = kept?.setup === setup && stillHolds(root, kept);
    if (!holds) rmSync(cache, { recursive: true, force: true });
    const contents: Contents = holds ? kept : { setup, since: Date.now(), read: [], configs: [] };
    writeIndex(root, name, { ...contents, borrower: folder });
    return readIndex<Contents>(root, name)?.borrower === folder ? cache : join(folder, 'jest');
  });
}

function stillHolds(root: string, { borrower, since, read, configs }: Contents): boolean {
  if (borrower !== undefined || Date.now() - since > KEPT_MS) return false;
  const snapshot = new Snapshot(new Listing(root));
  return [...read, ...configs].every((input) => snapshot.current(input) === input[2]);
}

/** What is known after a run. `shared` holds the inputs of all its test files, and gets those that the cache hid. */
export interface EndedRun {
  batch: Batch;
  folder: string;
  recording: Recording;
  shared: Collected;
}

/** The cache is kept only if jest was seen whole, and nothing that it read changed under it. */
export function returnCache(
  collector: Collector,
  snapshot: Snapshot,
  { batch, folder, recording, shared }: EndedRun,
): void {
  const { root } = snapshot.listing;
  const name = nameOf(root, batch);
  const kept = readIndex<Contents>(root, name);
  if (kept?.borrower !== folder) return;
  const wanted = (inputs: Input[]): Wanted[] => inputs.map(([kind, subject]) => [kind, subject]);
  collector.add(shared, wanted(kept.read));
  shared.unsteady ??= [...kept.read, ...kept.configs].find(
    (input) => snapshot.current(input) !== input[2],
  )?.[1];

  const configs: Collected = { ...shared, inputs: new Set() };
  const resolver = new Resolver(snapshot);
  const modules = [...loadedIn(recording.all)].filter(
    (path) => isInside(root, path) && !path.includes('/node_modules/'),
  );
  for (const above of new Set(modules.map(dirname)))
    collector.add(configs, resolver.ofFolder(relativePath(root, above)));
  collector.add(configs, wanted(kept.configs));

  const wasRecorded = [...shared.inputs].some(([, subject]) =>
    subject.endsWith('/jest-runtime/package.json'),
  );
  if (!wasRecorded || configs.blindSpot !== undefined || configs.unsteady !== undefined) return;
  writeIndex(root, name, {
    ...kept,
    read: [...shared.inputs],
    configs: [...configs.inputs],
    borrower: undefined,
  });
}

/** Turns the recording of a run into each test file's inputs, and says where it cannot be trusted. */
import { realpathSync } from 'node:fs';
import { remember } from '../project/collections';
import { unlessMissing } from '../project/files';
import { childPath, isInside, parentPath, relativePath } from '../project/paths';
import { statOf } from '../project/stat-cache';
import { returnCache } from '../runners/jest/kept-cache';
import type { Batch } from '../runners/runner';
import { PREBUNDLED } from '../runners/vitest/prebundled';
import { ambientInputs } from './ambient';
import type { Doubt } from './cache';
import type { FunctionGrain } from './functions/grain';
import type { Input, InputKind } from './input';
import type { LinksTo } from './links';
import { readRecording, type Scope } from './recording';
import { MODULE_NAMES, type Resolution, Resolver, type Wanted } from './resolution';
import type { Snapshot } from './snapshot';
import { accountedFor, loadedIn, madeBy, type Touch, touchesIn, wasMade } from './touches';

export interface Collected {
  inputs: Set<Input>;
  /** What it did that could not be observed. Declared inputs stand in for that. */
  blindSpot: string | undefined;
  /** An input that was not the same throughout the run. */
  unsteady: string | undefined;
}

const KIND_OF_ACCESS = {
  read: 'file',
  // Its size is as good as its content.
  stat: 'file',
  module: 'file',
  probe: 'path',
  list: 'folder',
  walk: 'subtree',
} as const;

export class Collector {
  readonly #snapshot: Snapshot;
  readonly #startedAt: number;
  readonly #resolver: Resolver;
  readonly #linksTo: LinksTo;
  readonly #modules = new Map<string, Resolution & { links: Input[] }>();
  readonly #inputs = new Map<string, { input: Input; unsteady: string | undefined }>();

  /** `snapshot` is taken after the run, and `startedAt` is on the file system's clock. */
  constructor(snapshot: Snapshot, startedAt: number, linksTo: LinksTo) {
    this.#linksTo = linksTo;
    this.#snapshot = snapshot;
    this.#startedAt = startedAt;
    this.#resolver = new Resolver(snapshot);
  }

  /** Gives the function that collects one file of the batch. `folder` holds the run's recordings. */
  forBatch(
    batch: Batch,
    folder: string | undefined,
  ): (file: string, grain: FunctionGrain | undefined) => Collected {
    const { root } = this.#snapshot.listing;
    const recording = readRecording(folder);
    const shared: Collected = { inputs: new Set(), blindSpot: undefined, unsteady: undefined };
    const sieve = { root, isShared: true, loaded: accountedFor(recording) };
    const sharedTouches = touchesIn(recording.shared, sieve);
    for (const touch of sharedTouches) this.#addTouch(shared, touch, recording.shared, true);
    this.#addStatParts(shared, recording.shared, sharedTouches);
    this.#addEvents(shared, recording.shared, recording.all, sharedTouches);
    this.add(shared, ambientInputs(root, batch, this.#resolver));
    if (batch.runner === 'jest' && folder !== undefined)
      returnCache(this, this.#snapshot, { batch, folder, recording, shared });

    const isMadeByRunner = madeBy(recording.shared);
    return (file, grain) => {
      const collected = { ...shared, inputs: new Set(shared.inputs) };
      const path = this.#snapshot.listing.absolute(file);
      const forms = new Set([path, unlessMissing(() => realpathSync.native(path)) ?? path]);
      const scopes = [...forms].flatMap((form) => recording.scopesOf(form));
      const loaded = loadedIn(scopes);
      const touches = touchesIn(scopes, {
        root,
        isShared: false,
        loaded,
        readsCount: batch.runner === 'vitest',
        isMadeElsewhere: isMadeByRunner,
      });
      if (recording.shared.length === 0 || !touches.some((touch) => forms.has(touch.path))) {
        const isCommand = batch.runner === 'command';
        collected.blindSpot = isCommand
          ? 'it is run by a command'
          : `${batch.runner} ran it out of the recorder's sight`;
      }
      if ([...loaded].some((module) => PREBUNDLED.test(module)))
        collected.blindSpot ??= 'it loads dependencies that vite bundled beforehand';
      const partsOf = grain?.forTest(scopes, [...sharedTouches, ...touches]);
      for (const touch of touches) {
        // The test file itself is in the entry's key.
        if (touch.path === path) this.#addResolution(collected, touch, true);
        else this.#addTouch(collected, touch, scopes, false, partsOf?.(touch));
      }
      this.#addStatParts(collected, scopes, touches);
      this.#addEvents(collected, scopes, [...scopes, ...recording.shared], touches);
      this.add(collected, this.#configOf(batch, parentPath(file)));
      return collected;
    };
  }

  add(collected: Collected, wanted: Iterable<Wanted>): void {
    for (const [kind, subject] of wanted) {
      const { input, unsteady } = this.#lookUp(kind, subject);
      collected.inputs.add(input);
      collected.unsteady ??= unsteady;
    }
  }

  hasChangedSinceStart(path: string): boolean {
    // Looked at afresh, after its digest was taken, so that no edit can fall between the two.
    return (statOf(this.#snapshot.listing.absolute(path))?.ctimeMs ?? 0) >= this.#startedAt;
  }

  #lookUp(kind: InputKind, subject: string): { input: Input; unsteady: string | undefined } {
    return remember(this.#inputs, `${kind} ${subject}`, () => {
      const input = this.#snapshot.input(kind, subject);
      // A folder's own time moves with every entry, which matters only to those who listed it.
      const counts = (path: string): boolean =>
        kind.startsWith('folder') || (this.#snapshot.listing.stat(path)?.isFile() ?? false);
      const unsteady = this.#snapshot
        .sources(kind, subject)
        .find((path) => counts(path) && this.hasChangedSinceStart(path));
      return { input, unsteady };
    });
  }

  #addTouch(collected: Collected, touch: Touch, scopes: Scope[], isShared: boolean, parts?: Input[]): void {
    const kind = isShared && touch.access === 'list' ? 'folder-of-sources' : KIND_OF_ACCESS[touch.access];
    const paths = this.#storedForms(touch.path);
    const [path = ''] = paths;
    const stats = this.#snapshot.listing.stat(path);
    if ((stats?.ino ?? 0) !== touch.inode && (stats || !wasMade(scopes, touch.path)))
      collected.unsteady ??= path;
    if (/^\/(proc|sys|dev)\//.test(path) && !isShared) collected.blindSpot ??= `it reads ${path}`;
    if (/^\/(proc|sys|dev)\//.test(path)) return;
    if (parts) {
      for (const part of parts) collected.inputs.add(part);
      collected.unsteady ??= this.#lookUp(kind, path).unsteady;
    } else {
      this.add(
        collected,
        paths.map((form) => [kind, form]),
      );
    }
    this.#addResolution(collected, touch, false);
  }

  #addResolution(collected: Collected, { access, path }: Touch, isTestFile: boolean): void {
    if (access !== 'module') return;
    const { wanted, links, bundler } = this.#module(path);
    // Nothing imports a test file, so what else shares its stem does not matter.
    this.add(collected, isTestFile ? wanted.slice(1) : wanted);
    for (const link of links) collected.inputs.add(link);
    if (bundler) collected.blindSpot ??= `${this.#storedForms(path)[0]} runs ${bundler}`;
  }

  #module(path: string): Resolution & { links: Input[] } {
    return remember(this.#modules, path, () => ({
      ...this.#resolver.ofModule(this.#storedForms(path)[0] ?? path),
      links: this.#linksTo(path),
    }));
  }

  /** Modes and times differ between checkouts, so they count only where the project's code speaks of them. */
  #addStatParts(collected: Collected, scopes: Scope[], touches: Touch[]): void {
    const paths = touches.flatMap(({ access, path }) => (access === 'stat' ? this.#storedForms(path) : []));
    if (paths.length === 0) return;
    const parts = touches.flatMap(
      ({ access, path }) => (access === 'module' && this.#module(path).statParts) || [],
    );
    const told = scopes.flatMap(({ events }) =>
      events.flatMap(([type, part]) => (type === 'stat-part' ? part : [])),
    );
    for (const kind of new Set(['path' as const, ...parts, ...told]))
      this.add(
        collected,
        paths.map((path) => [kind, path]),
      );
  }

  /**
   * A path outside the project may have been reached from the root, as `../data`, or from `/`. In another
   * checkout those are two files, so both are kept.
   */
  #storedForms(path: string): string[] {
    const { root } = this.#snapshot.listing;
    if (path.startsWith(`${root}/`)) return [path.slice(root.length + 1)];
    if (isInside(root, path)) return ['.'];
    const isNearby =
      path.split('/')[1] === root.split('/')[1] && !/\/(node_modules|(site|dist)-packages)\//.test(path);
    return isNearby ? [path, relativePath(root, path)] : [path];
  }

  #addEvents(collected: Collected, scopes: Scope[], listeners: Scope[], touches: Touch[]): void {
    const isListenedTo = (address: string): boolean =>
      listeners.some(({ events }) => events.some((event) => event[0] === 'listen' && event[1] === address));
    const hasOpenImport = ({ access, path }: Touch): boolean =>
      access === 'module' && this.#module(path).hasOpenImport;
    for (const event of scopes.flatMap((scope) => scope.events)) {
      if (event[0] === 'env' || event[0] === 'env-prefix') this.add(collected, [[event[0], event[1]]]);
      else if (event[0] === 'lookup')
        this.add(collected, [['stem', childPath(this.#storedForms(event[1])[0] ?? '.', event[2])]]);
      else if (event[0] === 'load-effects')
        this.add(collected, [['load-effects', `${this.#storedForms(event[1])[0]}:${event[2]}`]]);
      else if (event[0] === 'unobservable') collected.blindSpot ??= event[1];
      else if (event[0] === 'connect' && !isListenedTo(event[1]))
        collected.blindSpot ??= `it connects to ${event[1]}`;
      else if (
        event[0] === 'import-failed' ||
        (event[0] === 'imports-unwatched' && touches.some(hasOpenImport))
      ) {
        this.add(collected, [MODULE_NAMES]);
      }
    }
  }

  #configOf({ runner }: Batch, folder: string): Wanted[] {
    if (runner !== 'pytest') return this.#resolver.ofFolder(folder);
    const files = this.#snapshot.configFiles('python-config', folder);
    return [['python-config', folder], ...files.map((file): Wanted => ['file', file])];
  }
}

export function doubtOf(
  file: string,
  { blindSpot, unsteady }: Collected,
  earlier: Doubt | undefined,
): Doubt | undefined {
  if (blindSpot !== undefined) return { state: 'none', reason: `${file} always runs: ${blindSpot}` };
  if (unsteady === undefined) return undefined;
  const reason = `${unsteady} changed during the run`;
  const again = earlier?.reason.startsWith(reason)
    ? ' again. A test that changes what it reads always runs'
    : '';
  return { state: 'outdated', reason: reason + again };
}

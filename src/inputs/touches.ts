/** Sifts recorded events: what a test took from outside, apart from what it made itself or the runner only handled. */
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { groupBy } from '../project/collections';
import { LOCAL_STATE } from '../project/local-state';
import { builtFile } from '../project/package';
import { foldersUpwards, isInside } from '../project/paths';
import { statOf } from '../project/stat-cache';
import { runnerPackageOf } from './recorder/callers';
import type { Access, Event, Inode, Making } from './recorder/events';
import type { Recording, Scope } from './recording';

export interface Touch {
  access: Access | 'module';
  /** Absolute. */
  path: string;
  inode: Inode;
  byRunner: boolean;
  scope: Scope;
}

type IsMade = (touch: Touch, position: number) => boolean;

export interface Sieve {
  root: string;
  /** These are the runner's own scopes. */
  isShared: boolean;
  /** Modules that are accounted for, so that the runner's reading them adds nothing. */
  loaded: ReadonlySet<string>;
  /** The runner compiles elsewhere, so here it reads a module only to compare it, as for a file snapshot. */
  readsCount?: boolean;
  /** What else counts as made by the run. */
  isMadeElsewhere?: IsMade;
}

const ACCESSES = new Set<Event[0]>(['read', 'stat', 'probe', 'list', 'walk', 'module']);
const STATELESS_DEVICE = /^\/dev\/(null|zero|u?random|tty|std\w+|fd\/\d+)$/;

const STYLESHEET = /^(.*)\.(p?css|s[ac]ss|less|styl)$/;
const HOLDS_STYLES = /\.(p?css|s[ac]ss|less|styl|vue|svelte|astro)$/;
const INCLUSION = /(@(import|use|forward|require|reference|value)|composes|load-css|src=)[^;]*/g;

export function touchesIn(scopes: readonly Scope[], sieve: Sieve): Touch[] {
  const isMade = madeBy(scopes);
  const touches: Touch[] = [];
  for (const scope of scopes) {
    scope.events.forEach((event, position) => {
      if (!ACCESSES.has(event[0])) return;
      const [access, path, inode, byRunner] = event as [Touch['access'], string, Inode, 1?];
      const touch = { access, path, inode, byRunner: byRunner === 1, scope };
      if (matters(touch, sieve) && !isMade(touch, position) && !sieve.isMadeElsewhere?.(touch, position))
        touches.push(touch);
    });
  }
  return touches;
}

/** The modules that these scopes loaded, and the test files that they ran. */
export function loadedIn(scopes: readonly Scope[]): Set<string> {
  const loaded = new Set<string>();
  for (const { events } of scopes) {
    for (const [type, path] of events) if (type === 'module' || type === 'test') loaded.add(path);
  }
  return loaded;
}

/** The modules whose reading by the runner adds nothing, since each test that loads one has it as an input. */
export function accountedFor({ all, shared }: Recording): Set<string> {
  const loaded = loadedIn(all);
  const read = shared.flatMap(({ events }) =>
    events.flatMap(([type, path]) => (type === 'read' ? path : [])),
  );
  // A stylesheet can also be compiled into another file, without being loaded for that file's tests.
  const inclusions = read
    .filter((path) => HOLDS_STYLES.test(path) && statOf(path)?.isFile())
    .flatMap((path) => readFileSync(path, 'utf8').match(INCLUSION) ?? [])
    .join();
  for (const path of loaded) {
    const name = basename(STYLESHEET.exec(path)?.[1] ?? '').replace(/^_/, '');
    if (name && inclusions !== '' && (name === 'index' || inclusions.includes(name))) loaded.delete(path);
  }
  return loaded;
}

function matters(
  { access, path, inode, byRunner }: Touch,
  { root, isShared, loaded, readsCount }: Sieve,
): boolean {
  if (`${path}/`.startsWith(`${root}/${LOCAL_STATE}/`) || STATELESS_DEVICE.test(path)) return false;
  if (isShared && dirname(path) === dirname(builtFile('_'))) return false;
  // The folders above the project are there wherever it is checked out.
  if (access !== 'list' && access !== 'walk' && `${root}/`.startsWith(path.replace(/\/?$/, '/')))
    return false;
  if (!byRunner) return true;
  if (loaded.has(path) && !(access === 'read' && readsCount)) return false;
  if (path.includes('/node_modules/')) {
    return (
      access === 'read' && inode !== 0 && !/\/node_modules\/\.(?!pnpm\/)/.test(path) && !runnerPackageOf(path)
    );
  }
  // Outside the project a runner reads its caches and the system's files, and may find a config above the root.
  return path.startsWith(`${root}/`) || (access === 'read' && inode !== 0 && isInside(dirname(path), root));
}

function isMaking(event: Event): event is [Making, string] {
  return event[0] === 'made' || event[0] === 'made-temporary' || event[0] === 'cleared';
}

function makingsIn(scope: Scope): { event: [Making, string]; scope: Scope; position: number }[] {
  return scope.events.flatMap((event, position) => (isMaking(event) ? { event, scope, position } : []));
}

/** Gives the test for whether these scopes made what a touch, at its position in its own scope, found. */
export function madeBy(scopes: readonly Scope[]): IsMade {
  const byPath = groupBy(scopes.flatMap(makingsIn), ({ event }) => event[1]);
  return (touch, at) =>
    byPath.size > 0 &&
    foldersUpwards(touch.path).some((path) =>
      byPath.get(path)?.some(({ event: [type], scope, position }) => {
        const isEarlier = scope === touch.scope && position < at;
        if (type === 'made-temporary' || (type === 'cleared' && isEarlier)) return true;
        // What it found absent, and the entries of a folder with a fixed name, can differ the next time.
        const isOwnDoing = touch.inode !== 0 && touch.access !== 'list' && touch.access !== 'walk';
        return isOwnDoing && (isEarlier || scope !== touch.scope);
      }),
    );
}

/** Whether the run made or removed this path, or a folder above it. */
export function wasMade(scopes: readonly Scope[], path: string): boolean {
  return scopes.some(({ events }) => events.some((event) => isMaking(event) && isInside(event[1], path)));
}

/** Sifts recorded events: what a test took from outside, apart from what it made itself or the runner only handled. */
import { dirname } from 'node:path';
import { LOCAL_STATE } from '../project/local-state';
import { builtFile } from '../project/package';
import { isInside } from '../project/paths';
import { runnerPackageOf } from './recorder/callers';
import type { Access, Event, Inode } from './recorder/events';
import type { Scope } from './recording';

export interface Touch {
  access: Access | 'module';
  /** Absolute. */
  path: string;
  inode: Inode;
  byRunner: boolean;
  scope: Scope;
}

export interface Sieve {
  root: string;
  /** These are the runner's own scopes. */
  isShared: boolean;
  /** Modules that are accounted for, so that the runner's reading them adds nothing. */
  loaded: ReadonlySet<string>;
  /** The runner compiles elsewhere, so here it reads a module only to compare it, as for a file snapshot. */
  readsCount?: boolean;
  /** Further scopes whose files count as made by the run. */
  makers: readonly Scope[];
}

const ACCESSES = new Set<Event[0]>(['read', 'probe', 'list', 'walk', 'module']);
const STATELESS_DEVICE = /^\/dev\/(null|zero|u?random|tty|std\w+|fd\/\d+)$/;
/** A stylesheet can be compiled into another one without ever being loaded for that test. */
const STYLESHEET = /\.(css|s[ac]ss|less|styl)$/;

export function touchesIn(scopes: readonly Scope[], sieve: Sieve): Touch[] {
  const isMade = madeBy([...scopes, ...sieve.makers]);
  const touches: Touch[] = [];
  for (const scope of scopes) {
    scope.events.forEach((event, position) => {
      if (!ACCESSES.has(event[0])) return;
      const [access, path, inode, byRunner] = event as [Touch['access'], string, Inode, 1?];
      const touch = { access, path, inode, byRunner: byRunner === 1, scope };
      if (matters(touch, sieve) && !isMade(touch, position)) touches.push(touch);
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
  if (loaded.has(path) && !STYLESHEET.test(path) && !(access === 'read' && readsCount)) return false;
  if (path.includes('/node_modules/')) {
    return (
      access === 'read' && inode !== 0 && !/\/node_modules\/\.(?!pnpm\/)/.test(path) && !runnerPackageOf(path)
    );
  }
  // Outside the project a runner reads its caches and the system's files, and may find a config above the root.
  return path.startsWith(`${root}/`) || (access === 'read' && inode !== 0 && isInside(dirname(path), root));
}

interface Making {
  isTemporary: boolean;
  scope: Scope;
  position: number;
}

function madeBy(scopes: readonly Scope[]): (touch: Touch, position: number) => boolean {
  const made = new Map<string, Making>();
  for (const scope of scopes) {
    scope.events.forEach(([type, path], position) => {
      const isTemporary = type === 'made-temporary';
      if (isTemporary || (type === 'made' && !made.has(path)))
        made.set(path, { isTemporary, scope, position });
    });
  }
  return (touch, position) => {
    for (let path = touch.path; made.size > 0 && path !== dirname(path); path = dirname(path)) {
      const making = made.get(path);
      if (making?.isTemporary) return true;
      // What it found absent, and the entries of a folder with a fixed name, can differ the next time.
      const isOwnDoing = touch.inode !== 0 && touch.access !== 'list' && touch.access !== 'walk';
      if (making && isOwnDoing && (making.scope !== touch.scope || making.position < position)) return true;
    }
    return false;
  };
}

/** Whether the run made this path, or a folder above it. */
export function wasMade(scopes: readonly Scope[], path: string): boolean {
  return scopes.some(({ events }) => events.some(([type, made]) => type === 'made' && isInside(made, path)));
}

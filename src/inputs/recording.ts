/** Reads the logs of one run, and works out which scopes each test file depends on. */
import { readdirSync, readFileSync } from 'node:fs';
import { remember } from '../project/collections';
import { type Event, LOG_SUFFIX, MAIN_SCOPE } from './recorder/events';

export interface Scope {
  events: Event[];
  uses: Set<Scope>;
  /** Absolute paths of the test files that ran in it. */
  tests: string[];
}

export interface Recording {
  /** The runner's own scopes, which count for every file. Empty if the runner was not recorded. */
  shared: Scope[];
  /** By absolute path. Empty for a file that no scope claims. */
  scopesOf(test: string): Scope[];
  all: Scope[];
}

export function readRecording(folder: string | undefined): Recording {
  const scopes = new Map<string, Scope>();
  const scopeCalled = (id: string): Scope =>
    remember(scopes, id, () => ({ events: [], uses: new Set(), tests: [] }));
  const names = folder === undefined ? [] : readdirSync(folder);
  for (const name of names.filter((each) => each.endsWith(LOG_SUFFIX))) {
    let scope: Scope | undefined;
    for (const event of parseLog(readFileSync(`${folder}/${name}`, 'utf8'))) {
      if (event[0] === 'scope') scope = scopeCalled(event[1]);
      else scope?.events.push(event);
    }
  }

  // One that was killed before it opened a log had not begun to run.
  const neverRan = new Set(
    [...scopes.values()].flatMap(({ events }) =>
      events.flatMap(([type, id]) => (type === 'killed' ? id : [])),
    ),
  );
  for (const name of names) neverRan.delete(name.replace(/\..*/, ''));

  const claimants = new Map<string, Scope[]>();
  for (const scope of scopes.values()) {
    for (const event of scope.events) {
      if (event[0] === 'used-by') scopeCalled(event[1]).uses.add(scope);
      if (event[0] === 'test') {
        scope.tests.push(event[1]);
        remember(claimants, event[1], () => []).push(scope);
      }
      if (event[0] !== 'uses') continue;
      const used = scopeCalled(event[1]);
      scope.uses.add(used);
      if (event[2] && used.events.length === 0 && !neverRan.has(event[1]))
        used.events.push(['unobservable', `it starts ${event[2]} that could not be followed`]);
    }
  }
  const main = scopes.get(MAIN_SCOPE);
  return {
    shared: main?.events.length ? reach([main], (scope) => scope.tests.length === 0) : [],
    scopesOf: (test) => reach(claimants.get(test) ?? [], () => true),
    all: [...scopes.values()],
  };
}

function reach(starts: Scope[], mayEnter: (scope: Scope) => boolean): Scope[] {
  const reached = new Set(starts);
  for (const scope of reached) for (const used of scope.uses) if (mayEnter(used)) reached.add(used);
  return [...reached];
}

function parseLog(text: string): Event[] {
  // A last line without its end was cut off by a kill, before the call that it announced was made.
  const lines = text.slice(0, Math.max(0, text.lastIndexOf('\n')));
  try {
    return JSON.parse(`[${lines.replaceAll('\n', ',')}]`) as Event[];
  } catch {
    return [];
  }
}

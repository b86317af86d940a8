import { writeClaim } from '../../project/claims';
import { withLock } from '../../project/lock';
import type { Suite } from '../suite/model';
import { appendStep, LARGE_STATE, removeJournal, stateStamp, stepSince } from './journal';
import { recount, type RunState } from './model';
import { PRIVATE, SCENARIOS_LOCK, STATE_FILE } from './path';
import { readState, requireState } from './read';

/** How long a large state file may lag behind its journal while tests keep finishing. */
const REWRITE_AFTER_MS = 1000;

export function withStateLock<T>(root: string, work: () => T): T {
  return withLock(root, SCENARIOS_LOCK, work);
}

/** Gives the length of what it wrote. Call it under `withStateLock`. */
export function writeState(root: string, state: object): number {
  const text = `${JSON.stringify(state, null, 2)}\n`;
  writeClaim(root, STATE_FILE, text, PRIVATE);
  removeJournal(root);
  return text.length;
}

/** Reads the run, lets `change` edit it, and writes it back, all under the lock. If `change` throws, nothing is written. */
export function changeState<T>(root: string, change: (state: RunState) => T): T {
  return withStateLock(root, () => {
    const state = requireState(root);
    const result = change(state);
    writeState(root, recount(state));
    return result;
  });
}

/** `changeState` for a driver's steps. It does not read its own writes again, and gives `undefined` if the run is gone. */
export function stateEditor(
  root: string,
  suite: Suite,
): <T>(change: (state: RunState) => T) => T | undefined {
  const saveAsOf = new Map(suite.tests.map(({ id, saveAs }) => [id, saveAs]));
  let last: { state: RunState; length: number; stamp: string | undefined; at: number } | undefined;
  return (change) =>
    withStateLock(root, () => {
      const own = last?.stamp === stateStamp(root) ? last : undefined;
      const state = own?.state ?? readState(root);
      if (!state) return undefined;
      // If `change` throws, the state in memory is no longer the one on disk.
      last = undefined;
      const mayLag = own && own.length >= LARGE_STATE && Date.now() - own.at < REWRITE_AFTER_MS;
      const from = state.current_index;
      const result = change(state);
      // The driver's last step leaves no test running, so the file is whole whenever it stops.
      if (mayLag && state.tests[state.current_index]?.status === 'running') {
        appendStep(root, stepSince(from, state, saveAsOf));
        last = own;
      } else last = { state, length: writeState(root, state), stamp: stateStamp(root), at: Date.now() };
      return result;
    });
}

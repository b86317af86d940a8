import { writeClaim } from '../../project/claims';
import { withLock } from '../../project/lock';
import { recount, type RunState } from './model';
import { PRIVATE, STATE_FILE } from './path';
import { requireState } from './read';

export function withStateLock<T>(root: string, work: () => T): T {
  return withLock(root, 'scenarios', work);
}

/** Call it under `withStateLock`. */
export function writeState(root: string, state: object): void {
  writeClaim(root, STATE_FILE, `${JSON.stringify(state, null, 2)}\n`, PRIVATE);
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

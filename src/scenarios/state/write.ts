import { writeClaim } from '../../project/claims';
import { withLock } from '../../project/lock';
import { recount, type RunState } from './model';
import { PRIVATE, SCENARIOS_LOCK, STATE_FILE } from './path';
import { readState, readStateText, requireState } from './read';

export function withStateLock<T>(root: string, work: () => T): T {
  return withLock(root, SCENARIOS_LOCK, work);
}

/** Gives the text that it wrote. Call it under `withStateLock`. */
export function writeState(root: string, state: object): string {
  const text = `${JSON.stringify(state, null, 2)}\n`;
  writeClaim(root, STATE_FILE, text, PRIVATE);
  return text;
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

/** `changeState` for a series of changes. It does not parse its own writes again, and gives `undefined` if the run is gone. */
export function stateEditor(root: string): <T>(change: (state: RunState) => T) => T | undefined {
  let written: { text: string; state: RunState } | undefined;
  return (change) =>
    withStateLock(root, () => {
      const state = written && written.text === readStateText(root) ? written.state : readState(root);
      if (!state) return undefined;
      written = undefined;
      const result = change(state);
      written = { text: writeState(root, state), state };
      return result;
    });
}

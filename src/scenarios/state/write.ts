import { join } from 'node:path';
import { writeClaim } from '../../project/claims';
import { withLock } from '../../project/lock';
import { stampOf } from '../../project/stamp';
import type { Suite } from '../suite/model';
import { type Journal, newJournal, removeJournal, stepSince } from './journal';
import { recount, type RunState } from './model';
import { PRIVATE, SCENARIOS_LOCK, STATE_FILE } from './path';
import { readState, requireState } from './read';

/** A state file of fewer characters is rewritten at every step, and has no journal. */
const LARGE_STATE = 128 * 1024;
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

/** The driver's last write of the state file. `state` includes the steps since. */
interface Written {
  state: RunState;
  length: number;
  journal: Journal | undefined;
  stamp: string;
  at: number;
}

/** `changeState` for a driver's steps. It does not read its own writes again, and gives `undefined` if the run is gone. */
export function stateEditor(
  root: string,
  suite: Suite,
): <T>(change: (state: RunState) => T) => T | undefined {
  const stamp = (): string => stampOf(join(root, STATE_FILE));
  let last: Written | undefined;
  return (change) =>
    withStateLock(root, () => {
      const own = last?.stamp === stamp() ? last : undefined;
      const state = own?.state ?? readState(root);
      if (!state) return undefined;
      // If `change` throws, the state in memory is no longer the one on disk.
      last = undefined;
      const from = state.current_index;
      const result = change(state);
      // The driver's last step leaves no test running, so the file is whole whenever it stops.
      const mayLag =
        own && own.length >= LARGE_STATE && state.tests[state.current_index]?.status === 'running';
      if (mayLag && own.journal && Date.now() - own.at < REWRITE_AFTER_MS) {
        own.journal.append(stepSince(from, state, suite));
        last = own;
      } else {
        const journal = mayLag ? newJournal(root) : undefined;
        const length = writeState(root, { ...state, journal_key: journal?.key });
        last = { state, length, journal, stamp: stamp(), at: Date.now() };
      }
      return result;
    });
}

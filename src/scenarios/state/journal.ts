/**
 * Rewriting a large state file for each quick test would make a run's time grow with the square of its length.
 * Between two rewrites each step is appended here instead, and whoever reads the state applies the steps.
 * The first line is the stamp of the state file that they follow, so any other write makes them void.
 */
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeAtomic } from '../../project/files';
import { localPath } from '../../project/local-state';
import { tryJson } from '../judge/json';
import { stampOf } from '../stamp';
import type { Conversation, RunState, TestEntry } from './model';
import { PRIVATE, STATE_FILE } from './path';

/** A state file of fewer characters is rewritten at every step, and has no journal. */
export const LARGE_STATE = 128 * 1024;

export interface Step {
  /** The index of the first of `entries`. */
  from: number;
  entries: TestEntry[];
  /** `null` for one that was removed. */
  variables: [name: string, value: string | null][];
  conversation?: Conversation | undefined;
}

function journalPath(root: string): string {
  return localPath(root, 'scenarios', 'journal');
}

export function stateStamp(root: string): string | undefined {
  return stampOf(join(root, STATE_FILE));
}

/** How the run has moved on since the test at `from` had its turn. `saveAsOf` gives a test's variable by its id. */
export function stepSince(from: number, state: RunState, saveAsOf: Map<string, string | undefined>): Step {
  const entries = state.tests.slice(from, state.current_index + 1);
  const names = entries.flatMap(({ id }) => saveAsOf.get(id) ?? []);
  const variables: Step['variables'] = names.map((name) => [name, state.variables[name] ?? null]);
  return { from, entries, variables, conversation: state.conversation };
}

export function applyStep(state: RunState, { from, entries, variables, conversation }: Step): void {
  state.tests.splice(from, entries.length, ...entries);
  for (const [name, value] of variables) {
    if (value === null) delete state.variables[name];
    else state.variables[name] = value;
  }
  state.conversation = conversation;
}

/** Call it under the lock. */
export function appendStep(root: string, step: Step): void {
  const path = journalPath(root);
  if (stampOf(path) === undefined) writeAtomic(path, `${stateStamp(root)}\n`, PRIVATE);
  appendFileSync(path, `${JSON.stringify(step)}\n`);
}

export function readJournal(root: string): { follows: string | undefined; steps: Step[] } | undefined {
  const [follows, ...lines] = readText(journalPath(root))?.split('\n') ?? [];
  // A line that a kill cut short does not parse. Its test runs again.
  const steps = lines.flatMap((line) => (tryJson(line) as Step | undefined) ?? []);
  return steps.length > 0 ? { follows, steps } : undefined;
}

export function removeJournal(root: string): void {
  rmSync(journalPath(root), { force: true });
}

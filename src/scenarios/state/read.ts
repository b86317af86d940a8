import { join } from 'node:path';
import { SpxError } from '../../project/errors';
import { readText, withoutBom } from '../../project/files';
import { isRecord, tryJson } from '../judge/json';
import { createVariables } from '../judge/variables';
import { readJournal, replay } from './journal';
import { MODES, recount, type RunState, STATUSES } from './model';
import { STATE_FILE } from './path';

export type StoredState =
  /** No file, or the one that `reset` leaves. */
  | { kind: 'none' }
  | { kind: 'run'; state: RunState }
  /** `foreign`: JSON in another tool's layout. */
  | { kind: 'foreign' | 'damaged'; text: string };

export const FOREIGN_STATE = "is in another tool's layout, so spx cannot continue that run";

export function inspectState(root: string): StoredState {
  // The journal first: if the file is written in between, it holds those steps already.
  const journal = readJournal(root);
  const text = readText(join(root, STATE_FILE), STATE_FILE);
  if (text === undefined) return { kind: 'none' };
  const stored = parseState(text);
  if (stored.kind !== 'run') return stored;
  const { journal_key: key, ...state } = stored.state;
  if (journal && key) replay(state, journal, key);
  return { kind: 'run', state: recount(state) };
}

/** Checked by hand, because every step reads the state and a schema library would double its time. */
export function parseState(text: string): StoredState {
  const data = tryJson(withoutBom(text));
  if (data === undefined) return { kind: 'damaged', text };
  if (!isRecord(data) || !Array.isArray(data.tests) || !('test_file' in data))
    return { kind: 'foreign', text };
  const { mode, tests, variables = {}, filters = {}, conversation } = data;
  if (mode === 'idle' && tests.length === 0) return { kind: 'none' };
  const isSound =
    isOneOf(MODES, mode) &&
    isText(data.test_file) &&
    tests.length > 0 &&
    tests.every(isEntry) &&
    hasOnly(variables, isText) &&
    hasOnly(filters, (values) => Array.isArray(values) && values.every(isText)) &&
    (conversation === undefined || hasOnly(conversation, isText));
  if (!isSound) return { kind: 'damaged', text };
  const state = { ...data, variables: createVariables(variables as object) } as RunState;
  return { kind: 'run', state: recount(state) };
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}

function isOneOf(words: readonly unknown[], value: unknown): boolean {
  return words.includes(value);
}

function hasOnly(value: unknown, isValid: (item: unknown) => boolean): boolean {
  return isRecord(value) && Object.values(value).every(isValid);
}

function isEntry(entry: unknown): boolean {
  return (
    isRecord(entry) &&
    isText(entry.id) &&
    isOneOf(STATUSES, entry.status) &&
    isText(entry.error ?? '') &&
    isText(entry.response ?? '') &&
    typeof (entry.duration_ms ?? 0) === 'number'
  );
}

export function unusableState(kind: 'foreign' | 'damaged'): SpxError {
  const file = STATE_FILE;
  if (kind === 'foreign') {
    const hint = 'Keep it as a backup and start a new run: spx scenario init';
    return new SpxError('SPX_FOREIGN_STATE', FOREIGN_STATE, { file, hint });
  }
  const hint = 'Repair it, or keep it as a backup and clear the run: spx scenario reset';
  return new SpxError('SPX_DAMAGED_STATE', 'cannot be parsed as the state of a run', { file, hint });
}

/** The run, or `undefined` if there is none. A file that cannot be used is an error, never "no run". */
export function readState(root: string): RunState | undefined {
  const stored = inspectState(root);
  if ('text' in stored) throw unusableState(stored.kind);
  return stored.kind === 'run' ? stored.state : undefined;
}

export function requireState(root: string): RunState {
  const state = readState(root);
  if (!state)
    throw new SpxError('SPX_NO_RUN', 'there is no test run', { hint: 'Start one: spx scenario init' });
  return state;
}

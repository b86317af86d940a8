/**
 * Rewriting a large state file for each quick test would make a run's time grow with the square of its length.
 * Between two rewrites each step is appended here instead, and whoever reads the state applies the steps.
 *
 * The guard watches the state file and not this one, so each step is signed. The public key is in the state
 * file and the private one only in the driver's memory: a step that anyone else wrote or altered is void, and
 * so is every step once the state file has been written again.
 */
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { readText } from '../../project/files';
import { localPath, writableLocalPath } from '../../project/local-state';
import { setVariable } from '../judge/variables';
import { type Suite, testsById } from '../suite/model';
import { type Conversation, isFinished, type RunState, type TestEntry } from './model';
import { PRIVATE } from './path';

const JOURNAL = 'scenarios/journal';

export interface Step {
  /** The index of the first of `entries`. */
  from: number;
  entries: TestEntry[];
  /** `null` for one that was removed. */
  variables: [name: string, value: string | null][];
  conversation?: Conversation | undefined;
}

export interface Journal {
  /** For the `journal_key` of the state file that the steps follow. */
  key: string;
  /** Call it under the lock. */
  append(step: Step): void;
}

/** How the run has moved on since the test at `from` had its turn. */
export function stepSince(from: number, state: RunState, suite: Suite): Step {
  const entries = state.tests.slice(from, state.current_index + 1);
  const names = entries.filter(isFinished).flatMap(({ id }) => testsById(suite).get(id)?.saveAs ?? []);
  const variables: Step['variables'] = names.map((name) => [name, state.variables[name] ?? null]);
  return { from, entries, variables, conversation: state.conversation };
}

function applyStep(state: RunState, { from, entries, variables, conversation }: Step): void {
  state.tests.splice(from, entries.length, ...entries);
  for (const [name, value] of variables) setVariable(state.variables, name, value ?? undefined);
  state.conversation = conversation;
}

/** The line's number is signed too, so that no step can be left out or moved. */
function signedPart(line: number, json: string): Buffer {
  return Buffer.from(`${line} ${json}`);
}

export function newJournal(root: string): Journal {
  const { generateKeyPairSync, sign } = process.getBuiltinModule('node:crypto');
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const path = writableLocalPath(root, JOURNAL);
  let lines = 0;
  return {
    key: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
    append(step) {
      const json = JSON.stringify(step);
      const signature = sign(null, signedPart(lines++, json), privateKey).toString('base64');
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, `${signature}\t${json}\n`, { mode: PRIVATE });
    },
  };
}

export function readJournal(root: string): string | undefined {
  return readText(localPath(root, JOURNAL));
}

/** Applies the steps up to the first that is void, as one that a kill cut short is. The tests after it run again. */
export function replay(state: RunState, journal: string, key: string): void {
  for (const [i, line] of journal.split('\n').entries()) {
    const [signature = '', json = ''] = line.split('\t');
    if (!isSigned(signedPart(i, json), signature, key)) return;
    applyStep(state, JSON.parse(json) as Step);
  }
}

function isSigned(data: Buffer, signature: string, key: string): boolean {
  const { verify } = process.getBuiltinModule('node:crypto');
  try {
    const publicKey = { key: Buffer.from(key, 'base64'), type: 'spki', format: 'der' } as const;
    return verify(null, data, publicKey, Buffer.from(signature, 'base64'));
  } catch {
    // A damaged key vouches for nothing.
    return false;
  }
}

export function removeJournal(root: string): void {
  rmSync(localPath(root, JOURNAL), { force: true });
}

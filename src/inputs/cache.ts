/**
 * The results of earlier runs, with what each depended on. `.spx/cache/` holds packs, each named by the hash
 * of its content, so a damaged one is seen and skipped, and folders from several jobs can be laid over each
 * other. A small run adds a pack, and any other write merges them all. Nothing in a pack is specific to one checkout.
 */
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { groupBy, remember } from '../project/collections';
import { unlessMissing, writeAtomic } from '../project/files';
import { sha256 } from '../project/hash';
import { Listing } from '../project/listing';
import { LOCAL_STATE, localPath, writableLocalPath } from '../project/local-state';
import { withLock } from '../project/lock';
import type { Outcome } from '../runners/result';
import type { Input } from './input';

const FOLDER = `${LOCAL_STATE}/cache`;
const FORMAT = 1;
/** Enough for switching between a few branches. */
const ENTRIES_PER_FILE = 6;
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;
/** Rewriting every result would be a large part of the wait for a run of a few files. */
const SMALL_RUN = 20;
const MAX_PACKS = 8;
const MAX_BYTES = 32 * 1024 * 1024;

/** Inputs that exactly the same tests depend on. Whether a group is unchanged is worked out once. */
export type Group = readonly Input[];

/** Why a result cannot be trusted to hold, even though its known inputs are unchanged. */
export interface Doubt {
  state: 'outdated' | 'none';
  reason: string;
}

export interface Entry<Groups = Group[]> {
  file: string;
  /** The test file's blob id. */
  blob: string;
  /** A digest of the tools and config that ran it. */
  setup: string;
  outcome: Outcome;
  cases: number;
  skipped: number;
  at: number;
  /** It was recorded function by function. */
  fine?: true;
  doubt?: Doubt;
  groups: Groups;
}

interface Pack {
  format: number;
  inputs: Input[];
  groups: number[][];
  entries: Entry<number[]>[];
}

/** Newest first. */
export function readEntries(listing: Listing): Entry[] {
  const packs = (listing.entries(FOLDER) ?? []).map(([name]) => readPack(listing, name));
  return packs.length === 1 ? (packs[0] ?? []) : packs.flat().sort((a, b) => b.at - a.at);
}

/** `isReplaced` picks earlier entries that are of no more use. They may stay for a while, behind the newer ones. */
export function addEntries(root: string, entries: Entry[], isReplaced: (entry: Entry) => boolean): void {
  const packs = unlessMissing(() => readdirSync(localPath(root, 'cache'))) ?? [];
  if (entries.length <= SMALL_RUN && packs.length < MAX_PACKS)
    withLock(root, 'cache', () => writePack(root, JSON.stringify(pack(entries))));
  else mergePacks(root, (earlier) => [...entries, ...earlier.filter((entry) => !isReplaced(entry))]);
}

export function removeEntries(root: string, isGone: (entry: Entry) => boolean): void {
  mergePacks(root, (entries) => entries.filter((entry) => !isGone(entry)));
}

function mergePacks(root: string, update: (entries: Entry[]) => Entry[]): void {
  withLock(root, 'cache', () => {
    const listing = new Listing(root);
    const text = packWithinBounds(update(readEntries(listing)));
    // The old packs go first. A kill in between then loses passes, and cannot bring back a withdrawn one.
    for (const [old] of listing.entries(FOLDER) ?? [])
      rmSync(localPath(root, 'cache', old), { recursive: true, force: true });
    writePack(root, text);
  });
}

function writePack(root: string, text: string): void {
  writeAtomic(writableLocalPath(root, 'cache', `${sha256(text)}.json`), text);
}

function readPack(listing: Listing, name: string): Entry[] {
  try {
    if (!listing.stat(`${FOLDER}/${name}`)?.isFile()) return [];
    const bytes = readFileSync(listing.absolute(`${FOLDER}/${name}`));
    if (name !== `${sha256(bytes)}.json`) return [];
    const { format, inputs, groups, entries } = JSON.parse(bytes.toString()) as Pack;
    if (format !== FORMAT) return [];
    const resolved = groups.map((group) => group.map((position) => inputs[position] as Input));
    return entries.map((entry) => ({
      ...entry,
      groups: entry.groups.map((position) => resolved[position] as Group),
    }));
  } catch {
    // Damaged, or replaced by another command just now. Either way it is a miss.
    return [];
  }
}

function packWithinBounds(entries: Entry[]): string {
  const seen = new Map<string, number>();
  let kept = entries.filter(({ file, at }) => {
    const rank = (seen.get(file) ?? 0) + 1;
    seen.set(file, rank);
    return rank <= ENTRIES_PER_FILE && Date.now() - at < MAX_AGE_MS;
  });
  for (;;) {
    const text = JSON.stringify(pack(kept));
    if (text.length <= MAX_BYTES) return text;
    kept = kept.slice(0, Math.floor(kept.length * 0.75));
  }
}

function pack(entries: Entry[]): Pack {
  const inputs = new Table<Input, Input>((input) => input);
  const groups = new Table<Group, number[]>((group) => group.map((input) => inputs.positionOf(input)));
  const packed = entries.map((entry) => ({
    ...entry,
    groups: entry.groups.map((group) => groups.positionOf(group)),
  }));
  return { format: FORMAT, inputs: inputs.rows, groups: groups.rows, entries: packed };
}

/** Stores each distinct value once. */
class Table<Value, Row> {
  readonly rows: Row[] = [];
  readonly #byIdentity = new Map<Value, number>();
  readonly #byContent = new Map<string, number>();
  readonly #toRow: (value: Value) => Row;

  constructor(toRow: (value: Value) => Row) {
    this.#toRow = toRow;
  }

  positionOf(value: Value): number {
    return remember(this.#byIdentity, value, () => {
      const row = this.#toRow(value);
      return remember(this.#byContent, JSON.stringify(row), () => this.rows.push(row) - 1);
    });
  }
}

/** Splits the tests' inputs into groups by which tests use them. Equal inputs must be the same object. */
export function groupInputs(tests: readonly Iterable<Input>[]): Group[][] {
  const users = new Map<Input, number[]>();
  tests.forEach((inputs, test) => {
    for (const input of inputs) remember(users, input, () => []).push(test);
  });
  const groupsOfTest = tests.map((): Group[] => []);
  for (const members of groupBy(users, ([, sharers]) => sharers.join()).values()) {
    const group = members.map(([input]) => input);
    for (const test of members[0]?.[1] ?? []) groupsOfTest[test]?.push(group);
  }
  return groupsOfTest;
}

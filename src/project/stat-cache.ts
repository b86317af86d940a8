import { constants, type Stats, statSync } from 'node:fs';
import { readIndex, writeIndex } from './local-index';

const INDEX = 'files';
const MAX_ENTRIES = 200_000;

type Known = [ctimeMs: number, mtimeMs: number, size: number, inode: number, value: unknown];

/** The part of a `stat` that spx uses. A large tree holds tens of thousands, and Node's are five times the size. */
export class Stamp {
  readonly ctimeMs: number;
  readonly mtimeMs: number;
  readonly size: number;
  readonly ino: number;
  readonly mode: number;

  constructor(stats: Omit<Stamp, 'isFile' | 'isDirectory'>) {
    ({
      ctimeMs: this.ctimeMs,
      mtimeMs: this.mtimeMs,
      size: this.size,
      ino: this.ino,
      mode: this.mode,
    } = stats);
  }

  isFile(): boolean {
    return (this.mode & constants.S_IFMT) === constants.S_IFREG;
  }

  isDirectory(): boolean {
    return (this.mode & constants.S_IFMT) === constants.S_IFDIR;
  }
}

const QUIETLY = { throwIfNoEntry: false };

/** `undefined` where there is nothing to read, whatever the cause. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, QUIETLY);
  } catch {
    return undefined;
  }
}

/** What was worked out from a file or folder, kept for as long as it is untouched. It only spares reading again. */
export class StatCache {
  readonly #root: string;
  readonly #known: Map<string, Known>;
  #hasNews = false;

  constructor(root: string) {
    this.#root = root;
    this.#known = new Map(readIndex<[string, Known][]>(root, INDEX));
  }

  /** `key` names the path and what is wanted of it. `stats` must be taken before `compute` reads. */
  get<Value>(key: string, stats: Stamp | undefined, compute: () => Value): Value {
    if (!stats) return compute();
    const { ctimeMs, mtimeMs, size, ino } = stats;
    const known = this.#known.get(key);
    if (known?.[0] === ctimeMs && known[1] === mtimeMs && known[2] === size && known[3] === ino)
      return known[4] as Value;
    const wasSettled = isSettled(ctimeMs);
    const value = compute();
    if (wasSettled && value !== undefined) {
      if (this.#known.size >= MAX_ENTRIES) this.#known.clear();
      this.#known.set(key, [ctimeMs, mtimeMs, size, ino, value]);
      this.#hasNews = true;
    }
    return value;
  }

  save(): void {
    if (this.#hasNews) writeIndex(this.#root, INDEX, [...this.#known]);
    this.#hasNews = false;
  }
}

/** Within one tick of the file system's clock, a second edit would leave the same times. Some tick every two seconds. */
export function isSettled(changedAt: number, readAt: number = Date.now()): boolean {
  return readAt - changedAt > (changedAt % 1000 === 0 ? 2500 : 100);
}

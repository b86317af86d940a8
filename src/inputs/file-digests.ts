import { readFileSync, type Stats, statSync } from 'node:fs';
import { sha256 } from '../project/hash';
import type { Listing } from '../project/listing';
import { readIndex, writeIndex } from '../project/local-index';
import { ABSENT } from './input';

const INDEX = 'files';
/** A file this fresh could be edited again within the same tick of the file system's clock. */
const SETTLED_AFTER_MS = 2500;
const MAX_ENTRIES = 100_000;

export function shortDigest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 24);
}

/** `undefined` where there is nothing to read, whatever the cause. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Digests of files' content. Stat data only spares hashing a file again; it never stands in for content. */
export class FileDigests {
  readonly #listing: Listing;
  #index: Map<string, string> | undefined;
  #hasNews = false;

  constructor(listing: Listing) {
    this.#listing = listing;
  }

  of(path: string): string {
    const absolute = this.#listing.absolute(path);
    const stats = statOf(absolute);
    if (!stats) return ABSENT;
    if (!stats.isFile()) return stats.isDirectory() ? 'folder' : 'special';
    this.#index ??= new Map(readIndex<[string, string][]>(this.#listing.root, INDEX));
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} `;
    const known = this.#index.get(path);
    if (known?.startsWith(stamp)) return known.slice(stamp.length);

    const digest = contentDigest(absolute, stats);
    if (Date.now() - stats.ctimeMs > SETTLED_AFTER_MS) {
      if (this.#index.size >= MAX_ENTRIES) this.#index.clear();
      this.#index.set(path, stamp + digest);
      this.#hasNews = true;
    }
    return digest;
  }

  save(): void {
    if (this.#index && this.#hasNews) writeIndex(this.#listing.root, INDEX, [...this.#index]);
    this.#hasNews = false;
  }
}

function contentDigest(path: string, stats: Stats): string {
  try {
    // A script that loses its execute bit has changed too.
    return shortDigest(readFileSync(path)) + (stats.mode & 0o100 ? 'x' : '');
  } catch {
    return `unreadable ${stats.size} ${stats.ctimeMs}`;
  }
}

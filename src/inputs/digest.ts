import { readFileSync } from 'node:fs';
import { sha256 } from '../project/hash';
import type { Listing } from '../project/listing';
import type { Stamp } from '../project/stat-cache';
import { ABSENT } from './input';

export function shortDigest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 24);
}

export function fileDigest(listing: Listing, path: string): string {
  const stats = listing.stat(path);
  if (!stats) return ABSENT;
  if (!stats.isFile()) return stats.isDirectory() ? 'folder' : 'special';
  return listing.cache.get(`digest ${path}`, stats, () => contentDigest(listing.absolute(path), stats));
}

function contentDigest(path: string, stats: Stamp): string {
  try {
    // A script that loses its execute bit has changed too.
    return shortDigest(readFileSync(path)) + (stats.mode & 0o100 ? 'x' : '');
  } catch {
    return `unreadable ${stats.size} ${stats.ctimeMs}`;
  }
}

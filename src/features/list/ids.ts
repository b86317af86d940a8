import { sha256 } from '../../project/hash';
import { criteriaDigest } from './criteria';
import type { Feature } from './model';

/**
 * Ids for entries that have none. They come from the name, so they survive reordering and additions.
 * Entries that share a name are told apart by their whole wording, and exact copies by their order.
 */
export function deriveIds(entries: readonly Pick<Feature, 'name' | 'fields'>[]): string[] {
  const byName = entries.map(({ name }) => sha256(name).slice(0, 7));
  const uses = new Map<string, number>();
  const use = (hash: string): number => uses.set(hash, (uses.get(hash) ?? 0) + 1).get(hash) as number;
  byName.forEach(use);
  return entries.map((entry, i) => {
    const hash = byName[i] as string;
    if (uses.get(hash) === 1) return `F${hash}`;
    const longHash = criteriaDigest(entry).slice(0, 10);
    const copy = use(longHash);
    return copy === 1 ? `F${longHash}` : `F${longHash}.${copy}`;
  });
}

const MAX_STEM_BYTES = 120;

/** An id as a file name. Whatever could leave the folder or upset a file system is percent-encoded. */
export function fileStem(id: string): string {
  if (/^\w[\w.-]{0,99}$/.test(id)) return id;
  const stem = id.replace(/^\.|[^\p{L}\p{N}_.-]/gu, (character) =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
  return Buffer.byteLength(stem) <= MAX_STEM_BYTES ? stem : `%${sha256(id).slice(0, 32)}`;
}

import { readFileSync } from 'node:fs';
import { withoutBom } from '../../project/files';
import type { Listing } from '../../project/listing';
import { readIndex, writeIndex } from '../../project/local-index';
import { shortDigest } from '../digest';

/** The digest of each part of a module, by the part's id. */
export type PartDigests = Record<string, string>;

/** The parts of an edited module. It is parsed once per content, so that `status` stays quick while one edits. */
export async function partDigests(
  listing: Listing,
  path: string,
  content: string,
): Promise<PartDigests | undefined> {
  if (!/^[\da-f]{24}x?$/.test(content)) return undefined;
  const name = `outlines/${shortDigest(path)}`;
  const known = readIndex<{ content: string; parts?: PartDigests }>(listing.root, name);
  if (known?.content === content) return known.parts;

  const bytes = readFileSync(listing.absolute(path));
  if (!content.startsWith(shortDigest(bytes))) return undefined;
  const { outline } = await import('./outline');
  const found = outline(path, withoutBom(bytes.toString()));
  const parts = found && Object.fromEntries(found.map((part) => [part.id, part.digest]));
  writeIndex(listing.root, name, { content, parts });
  return parts;
}

import { readFileSync } from 'node:fs';
import type { Listing } from '../../project/listing';
import { lastName } from '../../project/paths';

/** Those that would stop jest's map of modules. */
export function brokenManifests(listing: Listing): string[] {
  const isBroken = (file: string): boolean => {
    try {
      JSON.parse(readFileSync(listing.absolute(file), 'utf8'));
      return false;
    } catch {
      return true;
    }
  };
  return listing
    .allFiles()
    .filter((file) => lastName(file) === 'package.json')
    .filter((file) => listing.cache.get(`broken ${file}`, listing.stat(file), () => isBroken(file)));
}

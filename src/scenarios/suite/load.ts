import { resolve } from 'node:path';
import { readText, writeAtomic } from '../../project/files';
import { localPath, writableLocalPath } from '../../project/local-state';
import { VERSION } from '../../project/package';
import { PRIVATE } from '../state/path';
import { missingSuite } from './find';
import type { Suite } from './model';

const CACHE = ['scenarios', 'suite.json'];

/** The text itself is the key: comparing it costs less than loading a hash function. */
interface Cached {
  version: string;
  source: string;
  suite: Suite;
}

let lastLoaded: Cached | undefined;

export function readSuiteSource(root: string, file: string): string {
  const source = readText(resolve(root, file), file);
  if (source === undefined) throw missingSuite(file);
  return source;
}

/** The suite of a run as it is on disk now. While its text is unchanged, no parser is loaded. */
export async function loadSuite(root: string, file: string): Promise<Suite> {
  const source = readSuiteSource(root, file);
  const fits = (cached: Cached | undefined): cached is Cached =>
    cached?.version === VERSION && cached.source === source && cached.suite?.file === file;
  const known = fits(lastLoaded) ? lastLoaded : readCache(root);
  if (fits(known)) return (lastLoaded = known).suite;

  const { suite } = (await import('./parse')).parseSuite(source, file);
  lastLoaded = { version: VERSION, source, suite };
  writeAtomic(writableLocalPath(root, ...CACHE), JSON.stringify(lastLoaded), PRIVATE);
  return suite;
}

function readCache(root: string): Cached | undefined {
  try {
    return JSON.parse(readText(localPath(root, ...CACHE)) ?? '') as Cached;
  } catch {
    // A cache that cannot be read is a miss.
    return undefined;
  }
}

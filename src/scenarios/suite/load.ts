import { resolve } from 'node:path';
import { readExactText } from '../../project/files';
import { readIndex, writeIndex } from '../../project/local-index';
import { missingSuite } from './find';
import type { Suite } from './model';

const INDEX = 'suite';

/** The text itself is the key: comparing it costs less than loading a hash function. */
interface Parsed {
  source: string;
  suite: Suite;
}

let lastLoaded: Parsed | undefined;

export function readSuiteSource(root: string, file: string): string {
  const source = readExactText(resolve(root, file), file);
  if (source === undefined) throw missingSuite(file);
  return source;
}

/** The suite of a run as it is on disk now. While its text is unchanged, no parser is loaded. */
export async function loadSuite(root: string, file: string): Promise<Suite> {
  const source = readSuiteSource(root, file);
  const fits = (parsed: Parsed | undefined): parsed is Parsed =>
    parsed?.source === source && parsed.suite.file === file;
  const known = fits(lastLoaded) ? lastLoaded : readIndex<Parsed>(root, INDEX);
  if (fits(known)) return (lastLoaded = known).suite;

  const { suite } = (await import('./parse')).parseSuite(source, file);
  lastLoaded = { source, suite };
  writeIndex(root, INDEX, lastLoaded);
  return suite;
}

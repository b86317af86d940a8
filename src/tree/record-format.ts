/** The form in which spx writes records. Their bytes are hashed into their parents, so the form is fixed. */

/** The lock that covers every record. */
export const RECORDS_LOCK = 'records';

export interface RecordedTest {
  /** Relative to the node's tests folder. */
  file: string;
  passed_at: string;
  /** The git blob id of the test file, or a prefix of it. */
  blob?: string | undefined;
  /** How many cases passed. */
  cases?: number | undefined;
}

export interface RecordedChild {
  /** The child's folder name. The file adds a closing slash. */
  path: string;
  record_blob: string;
}

export interface TestRecord {
  tests: RecordedTest[];
  descendants: RecordedChild[];
}

export function formatRecord({ tests, descendants }: TestRecord): string {
  const lines = [tests.length > 0 ? 'tests:' : 'tests: []'];
  for (const { file, passed_at, blob, cases } of tests) {
    lines.push(`  - file: ${scalar(file)}`, `    passed_at: ${passed_at}`);
    // Quoted, because about one short id in twenty looks like a number to other YAML readers.
    if (blob !== undefined) lines.push(`    blob: "${blob}"`);
    if (cases !== undefined) lines.push(`    cases: ${cases}`);
  }
  if (descendants.length > 0) lines.push('descendants:');
  for (const { path, record_blob } of descendants) {
    lines.push(`  - path: ${scalar(`${path}/`)}`, `    record_blob: "${record_blob}"`);
  }
  return `${lines.join('\n')}\n`;
}

function scalar(name: string): string {
  if (/^\w[\w./-]*(\/|\.[a-z]+)$/i.test(name)) return name;
  // JSON leaves a few characters raw that YAML forbids.
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(name).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}

const TEST_ENTRY =
  / {2}- file: (\w[\w-]*\.[\w.-]+)\n {4}passed_at: (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)\n {4}blob: "([\da-f]{40})"\n {4}cases: (\d{1,9})\n/y;
const CHILD_ENTRY = / {2}- path: (\w[\w.-]*)\/\n {4}record_blob: "([\da-f]{40})"\n/y;

/**
 * Reads a record that has exactly the written form and plain names, several times faster than a YAML parser.
 * Gives `undefined` for anything else, which `parseRecord` then reads or refuses.
 */
export function readWrittenForm(text: string): TestRecord | undefined {
  let at = 0;
  const section = (heading: string, entry: RegExp): string[][] => {
    const found: string[][] = [];
    if (!text.startsWith(heading, at)) return found;
    at = entry.lastIndex = at + heading.length;
    for (let match; (match = entry.exec(text)); at = entry.lastIndex) found.push(match);
    return found;
  };
  const tests = section(text.startsWith('tests: []') ? 'tests: []\n' : 'tests:\n', TEST_ENTRY);
  const children = section('descendants:\n', CHILD_ENTRY);
  const isWhole = at > 0 && at === text.length && !(text.startsWith('tests: []') && tests.length > 0);
  if (!isWhole || hasRepeatedName(tests) || hasRepeatedName(children)) return undefined;
  return {
    tests: tests.map((m) => ({ file: m[1] ?? '', passed_at: m[2] ?? '', blob: m[3], cases: Number(m[4]) })),
    descendants: children.map((m) => ({ path: m[1] ?? '', record_blob: m[2] ?? '' })),
  };
}

function hasRepeatedName(matches: string[][]): boolean {
  return matches.length > 1 && new Set(matches.map((match) => match[1])).size < matches.length;
}

/** Records may hold any prefix of an id. */
export function sameBlob(recorded: string | undefined, actual: string | undefined): boolean {
  return recorded !== undefined && actual !== undefined && actual.startsWith(recorded);
}

import * as v from 'valibot';
import { SpxError } from '../project/errors';
import { closedObject, validate } from '../project/validate';
import { conflictLine, parseYaml, type YamlDocument } from '../project/yaml';
import { readWrittenForm, type RecordedTest, type TestRecord } from './record-format';

const WAY_OUT = 'Restore the record from git, or delete it and record the node again.';

const blob = v.pipe(v.string(), v.regex(/^[\da-f]{7,40}$/i, 'expected 7 to 40 hex digits'), v.toLowerCase());
const innerPath = v.pipe(
  v.string(),
  v.transform((path) => path.replace(/^\.\//, '').replace(/\/$/, '')),
  v.check(
    (path) => !/^[a-z]:[\\/]|\0/i.test(path) && path.split(/[\\/]/).every((name) => !/^\.{0,2}$/.test(name)),
    (issue) => `${issue.received} leaves its node`,
  ),
);

const recordSchema = closedObject({
  tests: v.nullish(
    v.array(
      closedObject({
        file: innerPath,
        passed_at: v.pipe(
          v.string(),
          v.regex(/^\d{4}-\d\d-\d\d([T ]\d[\d:.+Z-]*\d?Z?(?<!:))?$/i, 'expected an ISO 8601 time'),
        ),
        blob: v.optional(blob),
        cases: v.optional(v.pipe(v.string(), v.regex(/^\d{1,9}$/, 'expected a whole number'), v.toNumber())),
      }),
    ),
    [],
  ),
  descendants: v.nullish(
    v.array(
      closedObject({
        path: v.pipe(innerPath, v.excludes('/', 'expected the folder name of a direct child')),
        record_blob: blob,
      }),
    ),
    [],
  ),
});

/** Reads a record in any YAML form. `file` names it in errors. */
export function parseRecord(text: string, file: string): TestRecord {
  const written = readWrittenForm(text);
  if (written) return written;
  if (conflictLine(text) !== undefined) {
    const hint = 'Run "spx record --all", which mends it from both sides.';
    throw new SpxError('SPX_CONFLICT', 'holds merge conflict markers', {
      file,
      line: conflictLine(text),
      hint,
    });
  }
  const document = parseYaml(text, file, 'text');
  if (document.value === undefined || document.value === null) {
    throw new SpxError('SPX_INVALID', 'the record is empty', { file, hint: WAY_OUT });
  }
  const record = validate(recordSchema, document, WAY_OUT);
  refuseRepeats(
    document,
    'tests',
    record.tests.map((test) => test.file),
  );
  refuseRepeats(
    document,
    'descendants',
    record.descendants.map((child) => child.path),
  );
  return record;
}

function refuseRepeats(document: YamlDocument, list: string, names: string[]): void {
  const seen = new Set<string>();
  const repeat = names.findIndex((name) => seen.size === seen.add(name).size);
  if (repeat === -1) return;
  const place = { file: document.file, line: document.lineOf([list, repeat]), hint: WAY_OUT };
  throw new SpxError('SPX_INVALID', `${names[repeat]} is listed twice`, place);
}

const CONFLICT = /^<{7}.*\r?\n([^]*?)(?:^\|{7}.*\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7}.*(?:\r?\n|$)/gm;

/** All that either side of a conflicted record claims, so that recording over it can drop nothing unnoticed. */
export function parseConflictedRecord(text: string, file: string): TestRecord {
  const sides = ['$1', '$2'].map((side) => parseRecord(text.replace(CONFLICT, side), file));
  const tests = new Map<string, RecordedTest>();
  for (const test of sides.flatMap((side) => side.tests)) {
    if ((test.cases ?? 0) >= (tests.get(test.file)?.cases ?? 0)) tests.set(test.file, test);
  }
  const children = new Map(sides.flatMap((side) => side.descendants).map((child) => [child.path, child]));
  return { tests: [...tests.values()], descendants: [...children.values()] };
}

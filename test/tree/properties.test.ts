import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SpxError } from '../../src/project/errors';
import { blobId } from '../../src/project/hash';
import { readJunit } from '../../src/runners/command/junit';
import { withDescendants } from '../../src/tree/discover';
import { parseRecord } from '../../src/tree/record-file';
import { formatRecord, readWrittenForm } from '../../src/tree/record-format';
import { planRecords } from '../../src/tree/record-plan';
import { aggregate, localState, STATES } from '../../src/tree/states';
import { createRepo } from '../support/repo';

const SEEDED = { seed: 21, numRuns: 200 };

/** Each number is a node's parent among the earlier nodes. Leaves always have a test, other nodes sometimes. */
const trees = fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 15 }).map((shape) => () => {
  const make = (path) => ({ path, testsFolder: `${path}/tests`, tests: new Map(), strays: [], children: [] });
  const nodes = [make('spx/0-top.capability')];
  for (const [parent] of shape) {
    const above = nodes[parent % nodes.length];
    above.children.push(make(`${above.path}/${nodes.length}-n.story`));
    nodes.push(above.children.at(-1));
  }
  nodes.forEach((node, i) => {
    if (node.children.length === 0 || shape[i]?.[1])
      node.tests.set(`${node.testsFolder}/a.test.js`, blobId(node.path));
  });
  return withDescendants([nodes[0]]);
});

function recordAll(nodes, now) {
  const files = nodes.flatMap((node) => [...node.tests.keys()]);
  const results = new Map(files.map((file) => [file, { file, outcome: 'passed', cases: 1, skipped: 0 }]));
  const plan = planRecords([nodes[0]], { selected: new Set(nodes), results, now });
  for (const { before, text } of plan.writes)
    Object.assign(before, { record: parseRecord(text, 'r'), recordBlob: blobId(text) });
  return plan;
}

const statesOf = (nodes) => aggregate(nodes.map((node) => ({ path: node.path, ...localState(node) })));

test('changing any record makes its ancestors, and only them, stale', () => {
  fc.assert(
    fc.property(trees, fc.nat(), (makeTree, pick) => {
      const nodes = makeTree();
      recordAll(nodes, '2026-01-28T14:15:00Z');
      const changed = nodes[pick % nodes.length];
      changed.recordBlob = blobId('another record');
      for (const [path, state] of statesOf(nodes))
        expect(state).toBe(changed.path.startsWith(`${path}/`) ? 'stale' : 'recorded');
    }),
    SEEDED,
  );
});

test('recording twice changes no byte', () => {
  fc.assert(
    fc.property(trees, (makeTree) => {
      const nodes = makeTree();
      expect(recordAll(nodes, '2026-01-28T14:15:00Z').writes).toHaveLength(nodes.length);
      expect(recordAll(nodes, '2027-01-01T00:00:00Z')).toEqual({ writes: [], refused: [] });
    }),
    SEEDED,
  );
});

test('each node has exactly one state: the first of the table that matches, and the worst below it', () => {
  const DAMAGE = {
    none: () => {},
    unrecorded: (node) => Object.assign(node, { record: undefined, recordBlob: undefined }),
    added: (node) => node.tests.set(`${node.testsFolder}/new.test.js`, blobId('new')),
    edited: (node) => node.tests.forEach((_, file) => node.tests.set(file, blobId('edited'))),
    emptied: (node) => node.tests.clear(),
  };
  fc.assert(
    fc.property(trees, fc.infiniteStream(fc.constantFrom(...Object.keys(DAMAGE))), (makeTree, stream) => {
      const nodes = makeTree();
      recordAll(nodes, '2026-01-28T14:15:00Z');
      const facts = new Map(
        nodes.map((node) => [node, { hadTest: node.tests.size > 0, damage: stream.next().value }]),
      );
      for (const [node, { damage }] of facts) DAMAGE[damage](node);
      const expected = (node) => {
        const { hadTest, damage } = facts.get(node);
        const lostChild = node.children.some((child) => !child.record);
        if (node.record && (lostChild || (hadTest && ['edited', 'emptied'].includes(damage)))) return 'stale';
        if (damage === 'added' || (hadTest && !node.record)) return 'pending';
        return node.record ? 'recorded' : 'unknown';
      };
      const states = statesOf(nodes);
      for (const node of nodes) {
        expect(localState(node).local).toBe(expected(node));
        const below = withDescendants([node]).map(expected);
        expect(states.get(node.path)).toBe(STATES.find((state) => below.includes(state)));
      }
    }),
    SEEDED,
  );
});

test('blob ids equal git hash-object of the LF form', () => {
  const contents = fc.sample(
    fc.oneof(fc.uint8Array({ maxLength: 300 }), fc.string({ unit: 'binary' })),
    SEEDED,
  );
  const files = contents.map((content) =>
    Buffer.from(Buffer.from(content).toString('latin1').replaceAll('\r', ''), 'latin1'),
  );
  const repo = createRepo(Object.fromEntries(files.map((bytes, i) => [i, bytes])));
  const ids = execFileSync('git', ['hash-object', '--no-filters', ...Object.keys(files)], {
    cwd: repo.dir,
    encoding: 'utf8',
  })
    .trim()
    .split('\n');
  expect(files.map(blobId)).toEqual(ids);
  expect(
    files.map((bytes) => blobId(Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'))),
  ).toEqual(ids);
  expect(blobId('é\r\n')).toBe(blobId(Buffer.from('é\n')));
});

const names = fc
  .oneof(
    fc.constantFrom('a.test.ts', '1.5', 'null', 'a: b #c.test.js'),
    fc.string({ unit: 'binary', minLength: 1 }),
  )
  .filter((name) => !/[/\\\0]|^\.\.?$/.test(name));
const ids = fc.stringMatching(/^[0-9e]{40}$/);
const records = fc.record(
  {
    tests: fc.uniqueArray(
      fc.record(
        { file: names, passed_at: fc.constant('2026-01-28T14:15:00Z'), blob: ids, cases: fc.nat(999) },
        { noNullPrototype: true },
      ),
      { selector: (entry) => entry.file, maxLength: 3 },
    ),
    descendants: fc.uniqueArray(fc.record({ path: names, record_blob: ids }, { noNullPrototype: true }), {
      selector: (entry) => entry.path,
      maxLength: 3,
    }),
  },
  { noNullPrototype: true },
);
const edits = fc.tuple(fc.nat(), fc.nat(12), fc.stringMatching(/^[ -~\n]{0,6}$/));
const mutate = (text, [at, removed, inserted]) =>
  text.slice(0, at % text.length) + inserted + text.slice((at % text.length) + removed);

test('any record is read back as written, whatever its names', () => {
  fc.assert(
    fc.property(records, (record) => {
      expect(parseRecord(`# yaml\n${formatRecord(record)}`, 'r')).toEqual(record);
    }),
    SEEDED,
  );
});

test('a damaged record is refused or read, and the quick reader never disagrees with the YAML parser', () => {
  const text = formatRecord({
    tests: ['a.test.ts', 'b.test.ts'].map((file) => ({
      file,
      passed_at: '2026-01-28T14:15:00Z',
      blob: blobId(file),
      cases: 12,
    })),
    descendants: [{ path: '1-a.story', record_blob: blobId('') }],
  });
  const slowly = (damaged) => {
    try {
      return parseRecord(`# yaml\n${damaged}`, 'r');
    } catch (error) {
      expect(error).toBeInstanceOf(SpxError);
      return undefined;
    }
  };
  fc.assert(
    fc.property(edits, (edit) => {
      const damaged = mutate(text, edit);
      const read = slowly(damaged);
      expect(readWrittenForm(damaged) ?? read).toEqual(read);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test('a JUnit report that is cut short never passes, and a damaged one never crashes the reader', () => {
  const xml =
    '<testsuites><testsuite file="a.js"><testcase name="a"/><testcase name="b"><failure>no</failure></testcase></testsuite></testsuites>';
  const passes = (text) =>
    readJunit(text, ['/p/a.js'], '/p').every((event) => event.type !== 'fault' && !event.failures?.length);
  for (let length = 0; length <= xml.length; length++) expect(passes(xml.slice(0, length))).toBe(false);
  fc.assert(
    fc.property(edits, (edit) => {
      expect(readJunit(mutate(xml, edit), ['/p/a.js'], '/p').at(-1)).toEqual({ type: 'end' });
    }),
    SEEDED,
  );
});

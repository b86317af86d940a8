import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addFeature, listFeatures, markFeature, nextFeature, verifyFeatures } from '../../src/features';
import { appendEntry, setFields, withRightCounts } from '../../src/features/list/edit';
import { parseList } from '../../src/features/list/parse';
import { statusFields } from '../../src/features/list/vocabulary';
import { SpxError } from '../../src/project/errors';
import { documented, entry, listOf, picture, repoWith, SEEDED, shootAndView } from './fixtures';

const VOCABULARIES = [
  ['passes', false, true],
  ['status', 'pending', 'passed'],
  ['status', 'fail', 'pass'],
  ['status', 'failing', 'passing'],
  ['status', 'not_started', 'passing'],
  ['status', 'in_progress', 'done'],
  ['status', 'todo', 'done'],
  ['status', 'PENDING', 'PASSED'],
  ['status', 'Not Started', 'Done'],
];

const dialects = fc.record({
  indent: fc.constantFrom('', ' ', '  ', '    ', '\t'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  bom: fc.constantFrom('', '\uFEFF'),
  ending: fc.constantFrom('', '\n', '\n\n'),
  holder: fc.constantFrom(undefined, 'tests', 'features', 'userStories'),
  ids: fc.constantFrom('text', 'number', 'none'),
  vocabulary: fc.constantFrom(...VOCABULARIES),
  keyOrder: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
  extras: fc.array(fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }), { minLength: 2, maxLength: 5 }),
  target: fc.nat(),
});

/** The text of a list whose first entry has passed, as has the entry at `passed`. */
function render(
  { indent, lineEnd, bom, ending, holder, ids, vocabulary, keyOrder, extras },
  passed,
  more = [],
) {
  const [key, open, done] = vocabulary;
  const entries = extras.map((extra, i) => {
    const fields = [
      ['id', { text: `F-${i}`, number: i }[ids]],
      ['description', `Entry ${i} says "status": "pending"`],
      [key, i === 0 || i === passed ? done : open],
      ['extra', { status: 'pending', extra, oddities: 'ODDITIES' }],
    ];
    return Object.fromEntries(keyOrder.map((at) => fields[at]));
  });
  const all = [...entries, ...more];
  const metadata = { total: all.length, passed: passed === undefined ? 1 : 2, version: 3 };
  const text = JSON.stringify(holder ? { metadata, [holder]: all } : all, null, indent) + ending;
  // Forms that parsing and printing again would not keep.
  return (
    bom +
    text.replaceAll('"ODDITIES"', '[1.50,1e3 , "\\u00e9\\/",12345678901234567890]').replaceAll('\n', lineEnd)
  );
}

describe('in any dialect', () => {
  test('a pass changes the status and the counts, and no other byte', () => {
    fc.assert(
      fc.property(dialects, (dialect) => {
        const index = 1 + (dialect.target % (dialect.extras.length - 1));
        const list = listOf(render(dialect));
        const feature = list.features[index];
        const after = setFields(list, new Map([[feature, statusFields(list, feature.fields, 'passed')]]));
        expect(after.text).toBe(render(dialect, index));
        expect([...after.byId.keys()]).toEqual([...list.byId.keys()]);
      }),
      SEEDED,
    );
  });

  test('a new entry is laid out like the others', () => {
    fc.assert(
      fc.property(dialects, (dialect) => {
        const added = {
          description: 'New',
          steps: ['a', 'b'],
          [dialect.vocabulary[0]]: dialect.vocabulary[1],
        };
        expect(appendEntry(listOf(render(dialect)), added).text).toBe(render(dialect, undefined, [added]));
      }),
      SEEDED,
    );
  });

  test('damaged text is read or refused, and never crashes the reader', () => {
    const damage = fc.array(
      fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom('', '"', '{', ']', ',', ':', '\\', 'null', '//')),
    );
    fc.assert(
      fc.property(dialects, damage, (dialect, cuts) => {
        const cut = (text, [at, length, insert]) =>
          text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length);
        const text = cuts.slice(0, 2).reduce(cut, render(dialect));
        let list;
        try {
          list = parseList(text, 'tests.json');
        } catch (error) {
          expect(error).toBeInstanceOf(SpxError);
          return;
        }
        expect(list.text).toBe(text);
      }),
      { ...SEEDED, numRuns: 400 },
    );
  });
});

test.each([
  [['pending'], 'passed', 'passed'],
  [['fail'], 'passed', 'pass'],
  [['pass', 'pending'], 'failed', 'fail'],
  [['failing'], 'passed', 'passing'],
  [['not_started', 'in_progress'], 'passed', 'passing'],
  [['not_started', 'done'], 'passed', 'done'],
  [['passing', 'in_progress', 'not_started'], 'pending', 'not_started'],
  [['TODO'], 'passed', 'DONE'],
  [['Pending'], 'blocked', 'Blocked'],
])('among %j, %s is written as %s', (words, status, word) => {
  const list = listOf(words.map((status, id) => ({ id, name: 'a', status })));
  expect(statusFields(list, list.features[0].fields, status)).toEqual({ status: word });
});

test("a list's legend supplies the word that no entry uses yet", () => {
  const list = listOf({
    statuses: ['not_started', 'verified'],
    features: [{ name: 'a', status: 'not_started' }],
  });
  expect(statusFields(list, list.features[0].fields, 'passed')).toEqual({ status: 'verified' });
});

test('an entry with two status keys has passed only if both say so, and both are written', () => {
  const list = listOf([
    { name: 'a', status: 'done', passes: false },
    { name: 'b', status: 'todo', passes: true },
    { name: 'c', status: 'done', passes: true },
  ]);
  expect(list.features.map(({ status }) => status)).toEqual(['pending', 'pending', 'passed']);
  expect(statusFields(list, list.features[1].fields, 'passed')).toEqual({ status: 'done', passes: true });
});

test.each([
  [[{ passes: true }, { passes: false }, { passes: false }], { total_features: 3, passing: 1, failing: 2 }],
  [
    [{ status: 'done' }, { status: 'in_progress' }, { status: 'not_started' }],
    { done: 1, inProgress: 1, not_started: 1 },
  ],
  [
    [{ status: 'blocked' }, { status: 'failed' }],
    { totalTests: 2, passedTests: 0, failed: 1, pending: 0, blocked: 1 },
  ],
])('counts are put right under the names that the list uses: %#', (entries, counts) => {
  const wrong = Object.fromEntries(Object.keys(counts).map((key) => [key, 9]));
  const list = listOf({
    features: entries.map((fields, id) => ({ id, ...fields })),
    metadata: { ...wrong, version: 9 },
  });
  expect(withRightCounts(list).header.metadata).toEqual({ ...counts, version: 9 });
});

test('derived ids survive reordering, additions, status and notes', () => {
  const [a, b] = [
    { name: 'Search', description: 'by word', passes: false },
    { name: 'Tags', description: 'filter', passes: false },
  ];
  const idsOf = (entries) => listOf(entries).features.map(({ id }) => id);
  const [idA, idB] = idsOf([a, b]);
  expect(idsOf([{ name: 'New', passes: false }, b, { ...a, passes: true, notes: 'x' }]).slice(1)).toEqual([
    idB,
    idA,
  ]);
  const twin = { ...a, description: 'by tag' };
  expect(idsOf([a, twin])).toEqual(idsOf([twin, a]).reverse());
  expect(new Set(idsOf([a, a, twin])).size).toBe(3);
});

test('a list of `passes` keeps its bytes when an entry fails or is blocked, and still shows it', async () => {
  const text =
    '[\n\t{"id": 1, "description": "a", "passes": false},\n\t{"id": 2, "description": "b", "passes": false}\n]';
  const repo = repoWith(text);
  markFeature(repo.project, { id: '1', status: 'blocked', reason: 'no key' });
  markFeature(repo.project, { id: '2', status: 'failed' });
  expect(repo.read('tests.json')).toBe(text);
  expect((await listFeatures(repo.project)).features).toMatchObject([
    { status: 'blocked', reason: 'no key' },
    { status: 'failed' },
  ]);
  expect((await nextFeature(repo.project)).feature.id).toBe('2');

  markFeature(repo.project, { id: '1', status: 'pending' });
  expect((await nextFeature(repo.project)).feature.id).toBe('1');
  shootAndView(repo, 'screenshots/2.png', picture(1));
  await verifyFeatures(repo.project, { ids: ['2'] });
  expect(repo.read('tests.json')).toBe(text.replace('"b", "passes": false', '"b", "passes": true'));
});

test.each([
  [documented([]), entry('T001', { name: 'New', description: '' })],
  [documented([entry('T009'), entry('T002')]), entry('T010', { name: 'New', description: '' })],
  [
    [{ id: 7, description: 'a', steps: ['x'], passes: true }],
    { id: 8, description: 'New', steps: [], passes: false },
  ],
  [[{ name: 'a', status: 'passing' }], { name: 'New', status: 'not_started' }],
  [
    { userStories: [{ id: 'US-01', title: 'a', passes: true, notes: 'n' }] },
    { id: 'US-02', title: 'New', passes: false, notes: '' },
  ],
])('add follows the dialect: %#', (list, added) => {
  const repo = repoWith(list);
  addFeature(repo.project, { name: 'New' });
  const after = listOf(repo.read('tests.json'));
  expect(JSON.stringify(after.features.at(-1).fields)).toBe(JSON.stringify(added));
  expect(after.text).toBe(`${JSON.stringify(repo.readJson('tests.json'), null, 2)}\n`);
  expect(withRightCounts(after)).toBe(after);
});

test('add does not change the derived id of an entry of the same name', () => {
  const repo = repoWith([{ name: 'Search', passes: true }]);
  expect(() => addFeature(repo.project, { name: 'Search' })).toThrow('has this name already');
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mergeLists } from '../../src/audit/merge/list';
import { mergeReceipts } from '../../src/audit/merge/receipt';
import { mergeRecords, UNVERIFIED } from '../../src/audit/merge/record';
import { parseRecord } from '../../src/tree/record-file';
import { documented, entry, listOf, SEEDED } from '../features/fixtures';

const merge = (base, ours, theirs) =>
  mergeLists({ base: base && listOf(base), ours: listOf(ours), theirs: listOf(theirs) });
function clean(...versions) {
  const { ours, theirs, notes } = merge(...versions);
  expect([ours, notes]).toEqual([theirs, []]);
  return JSON.parse(ours);
}
const passed = (id, verifiedAt = '2027-01-01T00:00:00Z') => entry(id, { status: 'passed', verifiedAt });
const [A, B, C] = ['A', 'B', 'C'].map((id) => entry(id));

describe('lists', () => {
  test('changes to different entries all arrive, with right counts, whichever side is ours', () => {
    const edit = fc.record({
      side: fc.constantFrom(0, 1),
      kind: fc.constantFrom('keep', 'passed', 'failed', 'reword', 'remove', 'add'),
    });
    const applied = (edits, sides) =>
      documented(
        edits.flatMap(({ side, kind }, i) => {
          const id = `T${i}`;
          if (kind === 'keep' || !sides.includes(side)) return entry(id);
          if (kind === 'add') return [entry(id), entry(`N${i}`)];
          return kind === 'remove'
            ? []
            : entry(id, kind === 'reword' ? { name: `New ${i}` } : { status: kind });
        }),
      );
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1 }), (edits) => {
        const [base, one, other, both] = [[], [0], [1], [0, 1]].map((sides) => applied(edits, sides));
        for (const merged of [clean(base, one, other), clean(base, other, one)]) {
          expect(merged.metadata).toEqual(both.metadata);
          expect(new Set(merged.tests)).toEqual(new Set(both.tests));
          const inherited = ({ tests }) => tests.filter(({ id }) => id.startsWith('T'));
          expect(inherited(merged)).toEqual(inherited(both));
        }
      }),
      SEEDED,
    );
  });

  test('a pass never lands on wording that its side did not have', () => {
    const version = fc.record({
      name: fc.constantFrom('x', 'y'),
      description: fc.constantFrom('p', 'q'),
      passes: fc.boolean(),
    });
    fc.assert(
      fc.property(version, version, (ours, theirs) => {
        const lists = [{ name: 'x', description: 'p', passes: false }, ours, theirs].map((fields) => [
          { id: 1, ...fields },
        ]);
        const merged = merge(...lists);
        for (const [result] of [merged.ours, merged.theirs].map((text) => JSON.parse(text)))
          if (result.passes) expect([lists[1][0], lists[2][0]]).toContainEqual(result);
      }),
      SEEDED,
    );
  });

  test('different fields of one entry merge, and of two passes the later stands', () => {
    const later = passed('A', '2027-02-02T00:00:00Z');
    expect(clean([A], [{ ...A, notes: 'n' }], [later])).toEqual([{ ...later, notes: 'n' }]);
    expect(clean([A], [passed('A')], [later])).toEqual([later]);
    expect(clean([A], [later], [passed('A')])).toEqual([later]);
  });

  test("one side's order stands, and additions at the end keep ours first", () => {
    expect(
      clean([A, B], [A, B, C], [B, A])
        .map(({ id }) => id)
        .filter((id) => id !== 'C'),
    ).toEqual(['B', 'A']);
    expect(clean([A], [A, B], [A, C])).toEqual([A, B, C]);
    expect(clean(undefined, [A, B], [A, C])).toEqual([A, B, C]);
  });

  test('the fields around the entries merge too', () => {
    const list = (tests, metadata, project = 'shop') => ({ project, tests, metadata });
    expect(
      clean(
        list([A, B], { passed: 0, lastUpdated: '2027-01-01' }),
        list([passed('A'), B], { passed: 1, lastUpdated: '2027-01-02', owner: 'x' }),
        list([A, passed('B')], { passed: 1, lastUpdated: '2027-01-03' }, 'store'),
      ),
    ).toEqual(
      list([passed('A'), passed('B')], { passed: 2, lastUpdated: '2027-01-03', owner: 'x' }, 'store'),
    );
  });

  test('a list without ids keeps its bytes', () => {
    const text = (a, b) =>
      `\uFEFF[\r\n\t{"description":"é", "passes":${a}},\r\n\t{"description":"b", "n":1.0, "passes":${b}}\r\n]`;
    expect(merge(text(false, false), text(true, false), text(false, true)).ours).toBe(text(true, true));
  });

  test.for([
    ['another status', [passed('A'), B, C], [{ ...A, status: 'failed' }, B, C]],
    ['another "notes"', [{ ...A, notes: '1' }, B, C], [{ ...A, notes: '2' }, B, C]],
    ['reworded on the other', [passed('A'), B, C], [{ ...A, description: 'more' }, B, C]],
    ['removed on one side', [B, C], [passed('A'), B, C]],
    ['added on both sides', [A, B, C, entry('D')], [A, B, C, entry('D', { name: 'Other' })]],
    ['reordered', [B, A, C], [A, C, B]],
    ['dependency cycle', [{ ...A, depends_on: ['B'] }, B, C], [A, { ...B, depends_on: ['A'] }, C]],
  ])('conflict: %s', ([note, ours, theirs]) => {
    const merged = merge(...[[A, B, C], ours, theirs].map(documented));
    expect(merged.notes.join()).toContain(note);
    expect([merged.ours, merged.theirs].map((text) => JSON.parse(text))).toEqual(
      [ours, theirs].map(documented),
    );
  });
});

describe('records', () => {
  const id = (digit) => String(digit).repeat(40);
  const ran = (file, digit = 1, passed_at = '2027-01-01T00:00:00Z') => ({
    file,
    passed_at,
    blob: id(digit),
    cases: 1,
  });

  test('a parent whose sides differ in any claim names a child that no record can match', () => {
    const side = fc.record({
      tests: fc.subarray([ran('x.test.js'), ran('y.test.js')]),
      descendants: fc
        .array(fc.integer({ min: 0, max: 2 }), { minLength: 3, maxLength: 3 })
        .map((digits) =>
          digits.flatMap((digit, i) => (digit ? { path: `${i}-c.story`, record_blob: id(digit) } : [])),
        ),
    });
    fc.assert(
      fc.property(side, side, side, (base, ours, theirs) => {
        const merged = mergeRecords({ base, ours, theirs });
        expect(merged.theirs).toBe(merged.ours);
        expect(mergeRecords({ base, ours: theirs, theirs: ours }).ours).toBe(merged.ours);
        const { descendants } = parseRecord(merged.ours, 'record');
        const differ = JSON.stringify(ours) !== JSON.stringify(theirs);
        expect(descendants.some((child) => child.record_blob === UNVERIFIED)).toBe(
          differ && descendants.length > 0,
        );
      }),
      SEEDED,
    );
  });

  test('tests merge by file, and different changes to one conflict', () => {
    const tests = (...versions) => {
      const [base, ours, theirs] = versions.map((entries) => ({ tests: entries, descendants: [] }));
      const merged = mergeRecords({ base, ours, theirs });
      return merged.ours === merged.theirs ? parseRecord(merged.ours, 'record').tests : 'conflict';
    };
    const [a, b, c] = ['a.js', 'b.js', 'c.js'].map((file) => ran(file));
    const refreshed = ran('a.js', 1, '2027-05-05T00:00:00Z');
    expect(tests([a, b], [a, b, c], [ran('a.js', 2)])).toEqual([ran('a.js', 2), c]);
    expect(tests([], [a], [refreshed])).toEqual([refreshed]);
    expect(tests([a], [refreshed], [ran('a.js', 2)])).toEqual([ran('a.js', 2)]);
    expect(tests([a], [ran('a.js', 2)], [ran('a.js', 3)])).toBe('conflict');
    expect(tests([a], [], [ran('a.js', 3)])).toBe('conflict');
  });
});

test('of two receipts that agree the later stands, and two that do not conflict', () => {
  const receipt = (at, extra = {}) =>
    JSON.stringify({ id: 'A', outcome: 'passed', at, criteria: 'c', ...extra });
  const [early, late] = [receipt('2027-01-01T00:00:00Z'), receipt('2027-01-02T00:00:00Z')];
  expect(mergeReceipts({ ours: early, theirs: late })).toMatchObject({ ours: late, theirs: late });
  for (const theirs of [receipt('2027', { outcome: 'failed' }), receipt('2027', { criteria: 'd' }), '{'])
    expect(mergeReceipts({ ours: late, theirs })).toMatchObject({ ours: late, theirs });
});

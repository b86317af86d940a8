import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeReceipt, parseReceipt } from '../../src/features/evidence/receipt';
import { criteriaDigest } from '../../src/features/list/criteria';
import { keysClaimingPass } from '../../src/features/list/vocabulary';
import { judgeChange } from '../../src/features/rules/judge';
import { putBack } from '../../src/features/rules/put-back';
import { documented, entry, listOf, SEEDED } from './fixtures';

const evidenceFor = (ids) => (feature) =>
  ids.includes(feature.id)
    ? { ok: true, proof: feature.id }
    : { ok: false, reason: 'no evidence', instead: 'Prove it.' };

function judge(earlier, later, { committed = earlier, proven = [] } = {}) {
  const [before, after] = [listOf(earlier), listOf(later)];
  const verdicts = judgeChange({
    before,
    after,
    committed: listOf(committed),
    evidence: evidenceFor(proven),
  });
  const rules = verdicts.flatMap(({ refusals }) => refusals.map(({ rule }) => rule));
  return { verdicts, rules, mended: () => putBack(before, after, verdicts) };
}

const open = entry('A');
const passed = entry('A', { status: 'passed', verifiedAt: '2026-01-01T00:00:00Z' });
const checked = { ...open, verify: { run: 'npm test' } };
const other = entry('B');
const bare = (name, passes = false) => ({ name, description: `${name} works`, passes });
const UNCOMMITTED = { committed: [] };

describe('an agent may', () => {
  test.each([
    ['add a pending entry', [open], [open, other]],
    ['add an entry with a page check', [open], [open, { ...other, verify: { url: '/' } }]],
    ['edit notes', [passed], [{ ...passed, notes: 'n', implementationNotes: 'm' }]],
    ['change a priority or dependencies', [open, other], [{ ...open, priority: 1, depends_on: 'B' }, other]],
    ['mark an entry failed', [passed], [{ ...passed, status: 'failed', verifiedAt: null }]],
    ['mark an entry blocked', [open], [{ ...open, status: 'blocked', blockedReason: 'no key' }]],
    ['give a first node check', [open], [{ ...open, verify: { node: 'spx/21-a.story' } }]],
    ['reorder entries without ids', [bare('a', true), bare('b')], [bare('b'), bare('a', true)]],
    ['add an entry before others without ids', [bare('a', true)], [bare('b'), bare('a', true)]],
    ['reword an uncommitted entry', [open], [{ ...open, name: 'Other' }], UNCOMMITTED],
    ['rename an uncommitted entry without id', [bare('a')], [{ ...bare('a'), name: 'b' }], UNCOMMITTED],
    ['remove an uncommitted entry', [open, other], [open], { committed: [open] }],
    ['respell a pass that stands', [passed], [{ ...passed, status: 'done' }]],
    [
      'pass entries that have evidence',
      [open, other],
      [passed, { ...other, status: 'passed' }],
      { proven: ['A', 'B'] },
    ],
  ])('%s', (_what, before, after, options) => {
    const { rules, mended } = judge(before, after, options);
    expect(rules).toEqual([]);
    expect(JSON.parse(mended())).toEqual(after);
  });
});

describe('an agent may not', () => {
  const unproven = ['unproven-pass'];
  test.each([
    ['pass without evidence', [open], [passed], unproven],
    ["pass on another entry's evidence", [open, other], [passed, other], unproven, { proven: ['B'] }],
    ['pass in another vocabulary', [open], [{ ...open, status: ' Done' }], unproven],
    ['pass under a second key', [open], [{ ...open, passes: true }], unproven],
    [
      'pass by switching keys',
      [bare('a')],
      [{ name: 'a', description: 'a works', status: 'passing' }],
      unproven,
    ],
    [
      'pass by dropping the key that disagrees',
      [{ ...bare('a', true), status: 'todo' }],
      [bare('a', true)],
      unproven,
    ],
    ['date a pass anew', [passed], [{ ...passed, verifiedAt: '2030-01-01T00:00:00Z' }], unproven],
    ['remove a committed entry', [open, other], [other], ['removed']],
    ['remove all entries', [open, other], [], ['removed', 'removed']],
    ['remove an uncommitted entry with a check', [checked, other], [other], ['removed'], UNCOMMITTED],
    ['reword a committed entry', [open], [{ ...open, description: 'less' }], ['reworded']],
    ['add a field that excuses it', [open], [{ ...open, skip: true }], ['reworded']],
    ['change its id', [open], [{ ...open, id: 'Z' }], ['reworded']],
    ['rename an entry without id', [bare('a')], [{ ...bare('a'), name: 'b' }], ['reworded']],
    [
      'reword an uncommitted pass',
      [passed],
      [{ ...passed, name: 'More' }],
      ['reworded'],
      { ...UNCOMMITTED, proven: ['A'] },
    ],
    [
      'move a pass by swapping ids',
      [passed, other],
      [
        { ...passed, id: 'B' },
        { ...other, id: 'A' },
      ],
      ['reworded', 'reworded', ...unproven],
    ],
    [
      'move a pass between entries without ids',
      [bare('a', true), bare('b')],
      [bare('a', true), bare('b', true)],
      unproven,
    ],
    [
      'reword and pass at once',
      [open],
      [{ ...passed, name: 'Less' }],
      ['reworded', ...unproven],
      { proven: ['A'] },
    ],
    ['change a check', [checked], [{ ...open, verify: { run: 'true' } }], ['verify-changed'], UNCOMMITTED],
    ['swap a check for an allowed kind', [checked], [{ ...open, verify: { url: '/' } }], ['verify-changed']],
    [
      'drop a check and pass on a screenshot',
      [checked],
      [passed],
      ['verify-changed', ...unproven],
      { proven: ['A'] },
    ],
    ['shed a check under a new id', [checked], [{ ...open, id: 'Z' }], ['verify-changed'], UNCOMMITTED],
    ['give a first command check', [open], [checked], ['verify-changed']],
    ['give a first scenario check', [open], [{ ...open, verify: { scenario: 's' } }], ['verify-changed']],
  ])('%s', (_what, before, after, expected, options) => {
    const { rules, verdicts, mended } = judge(before, after, options);
    expect(rules).toEqual(expected);
    for (const { refusals } of verdicts) for (const { instead } of refusals) expect(instead).not.toBe('');
    // What was not refused may stay, but no entry is lost or gains a pass.
    const now = listOf(mended());
    for (const { id, status, fields } of listOf(before).features) {
      const kept = now.byId.get(id) ?? now.features.find(({ name }) => name === fields.name);
      expect(kept.fields.description).toBe(fields.description);
      expect(kept.verify).toEqual(fields.verify);
      if (status !== 'passed') expect(kept.status).not.toBe('passed');
    }
  });

  test('add an entry that has passed, or that runs a command', () => {
    const { rules, mended } = judge([other], [other, { ...passed, verify: { run: 'true' } }]);
    expect(rules).toEqual(['verify-changed', 'unproven-pass']);
    expect(JSON.parse(mended())).toEqual([other, open]);
  });

  test('create a list with passes in it, or delete the list', () => {
    const [list, evidence] = [listOf([passed]), evidenceFor([])];
    const created = judgeChange({ before: undefined, after: list, committed: undefined, evidence });
    expect(JSON.parse(putBack(undefined, list, created))).toEqual([open]);
    expect(judgeChange({ before: list, after: undefined, committed: list, evidence })).toMatchObject([
      { refusals: [{ rule: 'removed' }] },
    ]);
  });
});

describe('putting back', () => {
  test('keeps what was allowed, field by field, and mends the counts', () => {
    const [c, d, e] = ['C', 'D', 'E'].map((id) => entry(id));
    const before = documented([open, other, c, d]);
    const after = documented([
      { ...passed, notes: 'kept' },
      { ...c, status: 'passed' },
      { ...d, name: 'Less', status: 'failed' },
      e,
    ]);
    const { mended, verdicts } = judge(before, after, { proven: ['C'] });
    const expected = documented([
      { ...open, notes: 'kept' },
      other,
      { ...c, status: 'passed' },
      { ...d, status: 'failed' },
      e,
    ]);
    expect(mended()).toBe(JSON.stringify(expected, null, 2));
    expect(verdicts.flatMap(({ proof }) => proof ?? [])).toEqual(['C']);
  });

  test('restores the layout too when nothing else is left of the change', () => {
    const before = `\uFEFF${JSON.stringify(documented([open]), null, '\t')}`;
    expect(judge(before, documented([passed])).mended()).toBe(before);
  });

  test('after any edits, nothing committed is lost or reworded, and nothing new has passed', () => {
    const values = {
      id: ['A', 'B', 'Z'],
      name: ['a', 'b', 'z'],
      description: ['a works', 'z'],
      status: ['done', 'failed'],
      passes: [true, false],
      notes: ['n'],
      verify: [{ url: '/' }, { run: 'true' }],
    };
    const setting = fc.oneof(
      ...Object.entries(values).map(([key, choices]) =>
        fc.record({ key: fc.constant(key), value: fc.constantFrom(...choices, undefined) }),
      ),
    );
    const edit = fc.record({
      kind: fc.constantFrom('set', 'set', 'set', 'remove', 'copy', 'reverse'),
      at: fc.nat(),
      setting,
    });
    const start = fc.constantFrom(
      [bare('a'), bare('b', true), { ...bare('c'), verify: { run: 'x' } }],
      [bare('a'), { ...bare('a', true), description: 'twin' }, bare('a')],
      [
        { ...bare('a'), id: 'A' },
        { ...bare('b', true), id: 'B' },
        { id: 'C', name: 'c', status: 'todo' },
      ],
    );
    const terms = ({ fields }) => JSON.stringify([fields.id, fields.name, fields.description]);
    const claims = (features) =>
      features.filter(({ fields }) => keysClaimingPass(fields).length > 0).map(terms);
    fc.assert(
      fc.property(start, fc.array(edit, { maxLength: 6 }), (before, edits) => {
        const after = structuredClone(before);
        for (const { kind, at, setting } of edits) {
          const i = at % after.length;
          if (kind === 'set') after[i][setting.key] = setting.value;
          else if (kind === 'copy') after.push({ ...after[i], [setting.key]: setting.value });
          else if (kind === 'reverse') after.reverse();
          else if (after.length > 1) after.splice(i, 1);
        }
        try {
          listOf(after);
        } catch {
          fc.pre(false);
        }
        const [earlier, now] = [listOf(before).features, listOf(judge(before, after).mended()).features];
        const left = now.map(terms);
        for (const feature of earlier)
          expect(left.splice(left.indexOf(terms(feature)), 1)).toEqual([terms(feature)]);
        expect(claims(now).length).toBeLessThanOrEqual(claims(earlier).length);
        expect(claims(earlier)).toEqual(expect.arrayContaining(claims(now)));
        const commands = (features) =>
          features.filter(({ verify }) => verify?.run).map((feature) => [terms(feature), feature.verify]);
        expect(commands(now)).toEqual(commands(earlier));
      }),
      { ...SEEDED, numRuns: 1500 },
    );
  });
});

describe('a receipt', () => {
  const [feature] = listOf([passed]).features;
  const screenshot = { file: 'screenshots/A.png', sha256: 'aa' };
  const receipt = {
    id: 'A',
    outcome: 'passed',
    at: 'now',
    kind: 'screenshot',
    criteria: criteriaDigest(feature),
    code: 'cc',
    screenshot,
  };

  test('holds whatever the status, notes and key order are', () => {
    const [same] = listOf([
      { notes: 'n', description: open.description, name: open.name, id: 'A', passes: true },
    ]).features;
    expect(judgeReceipt(same, parseReceipt(JSON.stringify(receipt)), { hashOf: () => 'aa' }).ok).toBe(true);
  });

  test.each([
    [undefined, {}, 'no receipt'],
    [{ ...receipt, id: 'B' }, {}, 'that of B'],
    [{ ...receipt, outcome: 'failed' }, {}, 'says failed'],
    [{ ...receipt, criteria: 'other' }, {}, 'wording or check changed'],
    [{ ...receipt, kind: 'run' }, {}, 'another kind'],
    [{ ...receipt, screenshot: undefined }, {}, 'incomplete'],
    [receipt, { previous: receipt }, 'earlier pass'],
    [receipt, { hashOf: () => 'bb' }, 'not the image that was viewed'],
  ])('is refused: %# %s', (candidate, context, reason) => {
    expect(judgeReceipt(feature, candidate, context)).toMatchObject({
      ok: false,
      reason: expect.stringContaining(reason),
    });
  });

  test('with any field damaged is read or refused, and never crashes', () => {
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(receipt)), fc.jsonValue(), (key, value) => {
        fc.pre(!(['at', 'code'].includes(key) && typeof value === 'string'));
        expect(judgeReceipt(feature, parseReceipt(JSON.stringify({ ...receipt, [key]: value }))).ok).toBe(
          false,
        );
      }),
      SEEDED,
    );
  });
});

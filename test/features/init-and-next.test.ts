import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { initFeatures, nextFeature } from '../../src/features';
import { readOutline } from '../../src/features/list/markdown';
import { attempt } from '../../src/guard/rules/attempt';
import { documented, entry, repoWith, SEEDED } from './fixtures';

const login = { name: 'Login', description: 'By email' };
const search = { name: 'Search', description: '' };

describe('init', () => {
  test.each([
    ['a.json', JSON.stringify([login, 'Search'])],
    ['features.json', JSON.stringify({ features: [login, search] })],
    ['a.json', JSON.stringify([{ id: 9, title: 'Login', description: 'By email', passes: true }, search])],
    ['a.yaml', '# mine\nfeatures:\n  - name: Login\n    description: By email\n  - Search\n'],
    ['a.yml', '\uFEFF- Login: By email\r\n- Search\r\n'],
    [
      'a.md',
      '# Plan\n\nIntro.\n\n- [x] Login: By email\n- [ ] Search\n\n```\n- not one\n```\n<!--\n- nor this\n-->\n',
    ],
    ['a.md', '\uFEFF1. **Login** — By\r\n   email\r\n\r\n---\r\n2) Search'],
    ['a.md', '---\ntitle: x\ntags:\n- y\n---\n* **Login:** By email\n## Later\n+ **Search**\n'],
    ['a.md', '# Plan\n## Login\nBy\nemail\n## Search\n'],
    ['a.md', '\x1b[32m- Login: By email\x1b[0m\n\n\x1b[1m-\x1b[0m Search\n'],
    ['a.md', '\x1b[1m## Login\x1b[0m\nBy email\n\u200b## Search\n'],
    ['a.md', '- Login: By email\n\n\uFEFF\u200e\f- Search\n'],
    ['a.md', '● Login: By email\u2028– Search\n'],
    ['a.md', '-\n  Login: By email\n-\n- Search\n'],
    ['a.md', '```npm i``` first, and see `<!--`.\n\n- Login: By email\n- Search <!-- later -->\n'],
  ])('reads %s: %#', (file, text) => {
    const repo = repoWith(undefined, { [file]: text });
    initFeatures(repo.project, { from: file });
    expect(repo.read('tests.json')).toBe(
      `${JSON.stringify(documented([entry('T001', login), entry('T002', search)]), null, 2)}\n`,
    );
  });

  test.each([
    ['- Login\n```\n- Search\n', 'a.md:2: this ``` is never closed'],
    ['- Login\n\n<!-- to do\n- Search\n', 'a.md:3: this <!-- is never closed'],
    ['- Login\n-\n  - by card\n', 'a.md: feature 2 has no name'],
  ])('refuses an outline that would lose a feature: %j', (text, message) => {
    expect(() => initFeatures(repoWith(undefined, { 'a.md': text }).project, { from: 'a.md' })).toThrow(
      message,
    );
  });

  test('keeps steps, checks and dependencies', () => {
    const yaml =
      '- {id: b, name: Pay, depends_on: [a], verify: {run: "true"}}\n- {id: a, name: Cart, priority: 1}\n';
    const repo = repoWith(undefined, { 'a.yaml': yaml, 'b.md': '- Pay\n  - by card\n\t- by cash\n' });
    initFeatures(repo.project, { from: 'a.yaml' });
    expect(repo.readJson('tests.json').tests).toMatchObject([
      { depends_on: ['T002'], verify: { run: 'true' } },
      { priority: 1 },
    ]);
    initFeatures(repo.project, { from: 'b.md', list: 'other/list.json' });
    expect(repo.readJson('other/list.json').tests).toMatchObject([
      { name: 'Pay', steps: ['by card', 'by cash'] },
    ]);
  });

  test.each([
    ['a.md', 'Only prose.', 'a.md: holds no list of features'],
    ['a.json', '[{"size": 1}]', 'a.json: feature 1 has no name'],
    ['a.yaml', '- {name: a, depends_on: b}', 'no feature is called "b"'],
    ['a.yaml', '- {name: a, depends_on: a}', 'a.yaml: dependency cycle'],
  ])('refuses a faulty source: %#', (file, text, message) => {
    const repo = repoWith(undefined, { [file]: text });
    expect(() => initFeatures(repo.project, { from: file })).toThrow(message);
    expect(repo.exists('tests.json')).toBe(false);
  });

  test('neither replaces nor hides a list', () => {
    const repo = repoWith(undefined, { 'prd.json': [entry('A')] });
    expect(() => initFeatures(repo.project)).toThrow('prd.json: exists already');
    expect(() => initFeatures(repo.project, { from: 'prd.json' })).toThrow('prd.json: exists already');
  });

  test('any Markdown gives named features or none', () => {
    const pieces = fc.constantFrom(
      '- ',
      '1. ',
      '#',
      ' ',
      '\n',
      '\t',
      '**',
      ':',
      ' - ',
      '```',
      '<!--',
      '[x]',
      'word',
      '---',
      '\r',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 40, size: 'max' }), (parts) => {
        const items = attempt(() => readOutline(parts.join(''), 'a.md')) ?? [];
        for (const { name } of items) expect(name).toMatch(/^(\S(.*\S)?)?$/);
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });
});

describe('next', () => {
  test.each([
    ['the first open entry', [{ status: 'passed' }, { status: 'blocked' }, { status: 'failed' }, {}], '2'],
    ['the lowest priority number', [{}, { priority: 10 }, { priority: 2 }, { priority: 2 }], '2'],
    ['priorities in words', [{ priority: 'low' }, { priority: 'P2' }, { priority: 'High' }], '2'],
    ['work under way', [{}, { status: 'in_progress' }], '1'],
    ['a dependency first', [{ priority: 1, depends_on: [1] }, { priority: 2 }], '1'],
    ['an entry whose dependency passed', [{ depends_on: 'Feature 1' }, { status: 'passed' }], '0'],
    [
      'nothing behind a blocked or unknown entry',
      [{ status: 'blocked' }, { depends_on: 0 }, { depends_on: 'gone' }],
      undefined,
    ],
  ])('picks %s', async (_what, entries, id) => {
    const { project } = repoWith(entries.map((extra, i) => entry(i, extra)));
    expect((await nextFeature(project)).feature?.id).toBe(id);
  });
});

test('from an outline to the next entry, at the command line', async () => {
  const repo = repoWith(undefined, {
    'docs/plan.md': '- Login: By email\n  - Wrong passwords are refused\n',
  });
  expect(await repo.spx('feature', 'next')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('spx feature init'),
  });
  expect((await repo.spx('feature', 'init', 'plan.md', { cwd: 'docs' })).code).toBe(0);
  await repo.spx(
    'feature',
    'add',
    'Cart',
    '--depends-on',
    't001',
    '--url',
    '/cart',
    '--step',
    '{"expect": "Empty"}',
  );
  expect((await repo.spx('feature', 'next')).stdout).toBe(`tests.json: 0 of 2 features passed, 2 pending

T001 Login
  By email
  - Wrong passwords are refused
Status: pending
Proof: a screenshot of it working, taken after the last change to the code, and viewed.
  1. spx feature shot T001 --url URL
  2. View screenshots/T001.png
  3. spx feature verify T001
Next: spx feature shot T001 --url URL
`);
  expect((await repo.spx('feature', 'show', 'T002')).stdout).toContain(
    'these steps succeed.\n  1. {"expect":"Empty"}\nNext: spx feature verify T002',
  );
  expect((await repo.spx('feature', 'block', 'T001', '--reason', 'No mail server')).code).toBe(0);
  expect((await repo.spx('feature', 'next')).stdout).toBe(`blocked T001  Login  (No mail server)
pending T002  Cart  (waits for T001)
Nothing is ready: 0 of 2 features passed, 1 blocked, 1 pending.
Next: spx feature reopen T001
`);
  expect(
    (await repo.spx('feature', 'list', '--json', '--list', '../tests.json', { cwd: 'docs' })).json,
  ).toMatchObject({
    features: [{ id: 'T001', name: 'Login', status: 'blocked', evidence: 'none' }, { status: 'pending' }],
    summary: { total: 2, passed: 0, blocked: 1, pending: 1 },
  });
  expect((await repo.spx('feature', 'show', 'T02')).stderr).toContain('Did you mean "T002"?');
});

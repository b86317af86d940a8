import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { requirePagesOfProject } from '../../src/mcp/confine';
import { PAGE_CHARACTERS, Pages } from '../../src/mcp/pages';
import { isRunning } from '../../src/project/lock';
import { createRepo } from '../support/repo';
import { nodeTest } from '../support/runners';
import { connect } from './client';

const NODE = 'spx/10-cart.capability';
const TEST = `${NODE}/tests/cart.test.js`;
const ESM = { 'package.json': { type: 'module' } };
const list = (...entries) => ({
  'tests.json': {
    tests: entries.map((entry, i) => ({
      id: `T${i + 1}`,
      name: `Feature ${i + 1}`,
      status: 'pending',
      ...entry,
    })),
  },
});
const statuses = (repo) => repo.readJson('tests.json').tests.map(({ status }) => status);

describe('a whole flow', () => {
  test.each(['legacy', 'auto'])('next feature, verify, status, with %s version negotiation', async (mode) => {
    const repo = createRepo(list({ verify: { run: 'echo noise; test -f done' } }, {}));
    const { call } = await connect(repo, { options: { versionNegotiation: { mode } } });
    expect((await call('feature_next')).text).toContain('T1 Feature 1');
    expect(await call('feature_verify', { id: 'T1' })).toMatchObject({
      ok: false,
      isError: false,
      text: expect.stringContaining('noise'),
    });
    repo.write({ done: '' });
    expect((await call('feature_verify', { id: 'T1' })).ok).toBe(true);
    await call('feature_mark', { id: 'T2', status: 'blocked', reason: 'needs a key' });
    expect(
      (await call('feature_add', { name: 'Search', url: '/', steps: [{ expect: 'Tea' }] })).text,
    ).toContain('Added T3');
    expect((await call('feature_show', { id: 'T3' })).text).toContain('{"expect":"Tea"}');
    expect((await call('status')).text).toContain('1 of 3 features passed, 1 blocked, 1 pending');
    expect(statuses(repo)).toEqual(['passed', 'blocked', 'pending']);
  });

  test('test, record, why and check, with edits seen between calls and no way to prune', async () => {
    const repo = createRepo({ ...ESM, [TEST]: nodeTest(2) + 'console.log("noise");\n' });
    const { call } = await connect(createRepo(), { args: ['--root', repo.dir] });
    const progress = [];
    const tested = await call('test', { targets: [TEST] }, { onprogress: (step) => progress.push(step) });
    expect(tested.text).toContain('1 test file: 1 passed');
    expect(progress[0]).toMatchObject({ total: 1 });
    expect((await call('record', { changed: true })).text).toContain('1 record written');
    const recorded = repo.read(`${NODE}/test-record.yaml`);

    repo.write({ [TEST]: nodeTest(1) });
    expect((await call('why', { targets: [NODE] })).text).toContain('cart.test.js was edited');
    expect(await call('check')).toMatchObject({
      ok: false,
      text: expect.stringContaining('1 of 2 recorded cases'),
    });
    const refused = await call('record', { changed: true });
    expect(refused).toMatchObject({ ok: false, text: expect.stringContaining('ask a person') });
    expect((await call('record', { prune: true })).isError).toBe(true);
    expect(repo.read(`${NODE}/test-record.yaml`)).toBe(recorded);
  });

  test('a screenshot passes a feature only once it has been shown', async () => {
    const repo = createRepo({ ...list({}), 'index.html': '<h1>The cart is empty</h1>' });
    const { call } = await connect(repo);
    expect((await call('feature_verify', { id: 'T1' })).text).toContain('there is no screenshot');
    const { image } = await call('feature_shot', { id: 'T1', url: 'index.html' });
    expect(image.data).toBe(readFileSync(repo.path('screenshots/T1.png'), 'base64'));
    expect(statuses(repo)).toEqual(['pending']);
    expect((await call('feature_verify', { id: 'T1' })).ok).toBe(true);
  });

  test('scenarios, with secrets masked', async () => {
    const suite = [
      { id: 'login', run: 'echo hunter2hunter2', expect: [{ regex: '(\\w+)' }], save_as: 'token' },
      { id: 'ask', action: 'What is 6 times 7?', expect: [{ contains: '42' }] },
      { id: 'leak', action: 'Log out', expect: [{ contains: 'bye' }] },
      { id: 'last', action: 'Wave', expect: [{ contains: 'o/' }] },
    ];
    const { call } = await connect(createRepo({ 'tests/functional/tests.yaml': suite }));
    await call('scenario_init');
    expect((await call('scenario_next')).text).toMatch(/PASS login.*What is 6 times 7/s);
    expect((await call('scenario_validate', { response: '42', id: 'ask' })).text).toContain('PASS ask');
    expect((await call('scenario_validate', { response: 'I am hunter2hunter2' })).text).toContain('I am ***');
    await call('scenario_control', { action: 'skip' });
    expect((await call('scenario_control', { action: 'status' })).text).toContain(
      '2 passed, 1 failed, 1 skipped',
    );
  });
});

test('nothing that the guard would deny can be asked for', async () => {
  const repo = createRepo(list({ verify: { run: 'false' } }));
  const outside = createRepo({ 'suite.json': [{ id: 'a', run: 'true' }], 'page.html': 'private' });
  const { call } = await connect(repo);
  const attempts = [
    ['feature_mark', { id: 'T1', status: 'passed' }],
    ['feature_verify', { id: 'T1', verify: { run: 'true' } }],
    ['feature_add', { name: 'a', run: 'true' }],
    ['feature_add', { name: 'a', list: outside.path('tests.json') }],
    ['feature_add', { name: 'a', url: '/', steps: [{ run: 'true' }] }],
    ['feature_add', { name: 'a', url: `file://${outside.path('page.html')}` }],
    ['feature_shot', { id: 'T1', url: `file://${outside.path('page.html')}` }],
    ['scenario_init', { suite: outside.path('suite.json') }],
    ['scenario_validate', { response: '', toolCalls: [] }],
    ['test', { targets: ['--prune'] }],
  ];
  repo.commit();
  for (const [name, input] of attempts)
    expect([name, input, (await call(name, input)).isError]).toEqual([name, input, true]);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test.each([
  ['index.html', 'other.html', true],
  ['/', 'cart/#top', true],
  ['http://localhost:3000/a', '../b', true],
  ['localhost:3000', '/cart', true],
  ['../private.html', 'a', false],
  ['a/../../private.html', 'a', false],
  [' FILE:///private.html', 'a', false],
  ['index.html', '/private.html', false],
  ['index.html', '%2e%2e/private.html', false],
  ['index.html', '..\\private.html', false],
  ['http://localhost:3000', 'file:///private.html', false],
  ['http://localhost:3000', 'view-source:file:///private.html', false],
])('opening %s and going to %s is allowed: %s', (url, goto, isAllowed) => {
  const open = expect(() => requirePagesOfProject({ root: '/', config: {} }, url, [{ goto }]));
  if (isAllowed) open.not.toThrow();
  else open.toThrow('outside the project');
});

test('an error names its way out, and the server goes on', async () => {
  const repo = createRepo({ ...list({}), 'spx.config.yaml': 'featurs: {}\n' });
  const { call } = await connect(repo);
  expect(await call('status')).toMatchObject({
    isError: true,
    text: expect.stringContaining('Did you mean'),
  });
  repo.remove('spx.config.yaml');
  expect((await call('status')).ok).toBe(true);
});

describe('a running test is ended', () => {
  const hangs = nodeTest(
    `(await import('node:fs')).writeFileSync('pid', String(process.pid)); await new Promise(() => setInterval(() => {}, 1000));`,
  );
  test.each([
    ['when its call is cancelled', ({ cancel }) => cancel.abort()],
    ['when the client goes away', ({ client }) => client.close()],
    ['when the server is told to stop', ({ pid }) => process.kill(pid, 'SIGTERM')],
  ])('%s', async (_, end) => {
    const repo = createRepo({ ...ESM, [TEST]: hangs });
    const server = await connect(repo);
    const cancel = new AbortController();
    const outcome = server.call('record', {}, { signal: cancel.signal }).catch(() => 'ended');
    const eventually = (condition) => vi.waitUntil(condition, { timeout: 60_000 });
    const runner = await eventually(() => repo.exists('pid') && Number(repo.read('pid')));
    await end({ ...server, cancel });
    await eventually(() => !isRunning(runner));
    expect(await outcome).toBe('ended');
    expect(repo.exists(`${NODE}/test-record.yaml`)).toBe(false);
  });
});

describe('answers', () => {
  test('come in pages, of which the first has the summary', async () => {
    const { call, client } = await connect(createRepo(list(...Array.from({ length: 600 }, () => ({})))));
    let { text } = await call('feature_list');
    expect(text).toContain('0 of 600 features passed');
    const seen = new Set();
    for (let cursor; text; text = cursor && (await call('more', { cursor })).text) {
      expect(text.length).toBeLessThan(PAGE_CHARACTERS + 1200);
      for (const id of text.match(/T\d+/g)) seen.add(id);
      cursor = /cursor "(.+?)"/.exec(text)?.[1];
    }
    expect(seen.size).toBe(600);
    expect((await call('more', { cursor: '9.9' })).isError).toBe(true);
    // The list of tools is in an agent's context in every conversation.
    expect(JSON.stringify((await client.listTools()).tools).length).toBeLessThan(12_000);
  });

  test('lose no text to paging, and split no character', () => {
    const line = fc
      .tuple(fc.constantFrom('a', '😀', 'é😀'), fc.nat(5000))
      .map(([unit, times]) => unit.repeat(times));
    const property = fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      const pages = new Pages();
      const parts = [pages.first(lines.join('\n'))];
      for (let cursor; (cursor = /cursor "(.+?)"/.exec(parts.at(-1))?.[1]);) parts.push(pages.at(cursor));
      expect(parts.every((part) => part.isWellFormed())).toBe(true);
      const joined = parts.map((part) => part.replace(/\n\[Page .*/s, '')).join('');
      expect(joined.replaceAll('\n', '')).toBe(lines.join(''));
    });
    fc.assert(property, { seed: 8, numRuns: 60 });
  });
});

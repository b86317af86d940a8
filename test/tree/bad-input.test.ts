import { symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { isRunning } from '../../src/project/lock';
import { createRepo, SPX } from '../support/repo';
import { byFile, byPath, nodeTest, repoWith } from '../support/runners';

const NODE = 'spx/1-a.story';
const FILE = `${NODE}/tests/a.test.js`;
const RECORD = `${NODE}/test-record.yaml`;
const entry = (file, more = '') => `  - file: ${file}\n    passed_at: 2026-01-28T14:15:00Z\n${more}`;

test.each([
  ['broken YAML', 'tests:\n  - file: [a\n', /test-record\.yaml:3: cannot be parsed/],
  ['an empty record', '\n', /test-record\.yaml: the record is empty/],
  [
    'a file that leaves its node',
    `tests:\n${entry('../../2-b.story/tests/a.test.js')}`,
    /yaml:2: tests\[0\]\.file: .* leaves its node/,
  ],
  ['an absolute file', `tests:\n${entry('/etc/a.test.js')}`, /leaves its node/],
  [
    'a path that leaves its node',
    'descendants:\n  - path: ../2-b.story/\n    record_blob: abcdef1\n',
    /descendants\[0\]\.path: .* leaves its node/,
  ],
  [
    'an id that is too short',
    `tests:\n${entry('a.test.js', '    blob: abc\n')}`,
    /yaml:4: tests\[0\]\.blob: expected 7 to 40 hex digits/,
  ],
  [
    'a file listed twice',
    `tests:\n${entry('a.test.js')}${entry('a.test.js')}`,
    /yaml:4: a\.test\.js is listed twice/,
  ],
  ['an unknown key', 'test: []\n', /unknown key "test"\. Did you mean "tests"/],
])('%s is an error with file and cause, and the record is untouched', async (_, text, message) => {
  const repo = repoWith('node', { [FILE]: nodeTest(1), [RECORD]: text });
  for (const command of ['status', 'record']) {
    expect(await repo.spx(command)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  }
  expect(repo.read(RECORD)).toBe(text);
});

test('conflict markers are an error, which record mends without dropping what either side had', async () => {
  const text = `tests:\n<<<<<<< HEAD\n${entry('a.test.js', '    cases: 1\n')}=======\n${entry('a.test.js', '    cases: 2\n')}>>>>>>> other\n`;
  const repo = repoWith('node', { [FILE]: nodeTest(1), [RECORD]: text });
  expect((await repo.spx('check', '--json')).json.error).toMatchObject({
    code: 'SPX_CONFLICT',
    file: RECORD,
    line: 2,
  });
  expect((await repo.spx('record')).stdout).toContain('passes 1 of 2 recorded cases');
  expect(repo.read(RECORD)).toBe(text);
  repo.write({ [FILE]: nodeTest(2) });
  expect((await repo.sh('spx record && spx check --changed')).code).toBe(0);
});

test('a record that lists nothing proves nothing', async () => {
  const repo = createRepo({ [RECORD]: 'tests: []\n' });
  expect(byPath(await repo.spx('check', '--json'))).toEqual({ [NODE]: 'unknown' });
});

test('symbolic link loops do not trap the walk, and a test file that is one is named', async () => {
  const repo = repoWith('node', { [FILE]: nodeTest(1) });
  symlinkSync('..', repo.path(`${NODE}/tests/up`));
  symlinkSync('loop', repo.path(`${NODE}/loop`));
  expect((await repo.spx('record')).code).toBe(0);
  symlinkSync('..', repo.path(`${NODE}/2-again.story`));
  expect((await repo.spx('status')).stdout).toContain(`${NODE}/2-again.story is a symbolic link`);
  symlinkSync('b.test.js', repo.path(`${NODE}/tests/b.test.js`));
  expect(await repo.spx('status')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/b\.test\.js: cannot be read: ELOOP/),
  });
});

test('nodes are ordered by number, and tests outside any node are reported', async () => {
  const names = ['20-b.story', '20.54-a.enabler', '21-a.outcome', '100-a.story'];
  const repo = repoWith('node', {
    ...Object.fromEntries(names.map((name) => [`spx/${name}/spec.md`, ''])),
    [FILE]: nodeTest(1),
    'spx/login/tests/a.test.js': nodeTest(1),
    'spx/docs/notes.md': '',
  });
  const status = await repo.spx('status', '--json');
  expect(Object.keys(byPath(status))).toEqual([NODE, ...names.map((name) => `spx/${name}`)]);
  expect(status.json.strays).toMatchObject([{ path: 'spx/login' }]);
  for (const command of ['test', 'record']) {
    expect(await repo.spx(command)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('spx/login holds tests but is not a node'),
    });
  }
  repo.git('add', '.');
  repo.git('mv', NODE, 'spx/renamed');
  expect((await repo.spx('check')).code).toBe(1);
});

test.each([
  ['check spx/1-b.story', `Did you mean "${NODE}"?`],
  ['check --chnged', 'Did you mean "--changed"?'],
  ['recrod', 'Did you mean "record"?'],
  ['check --jobs many', 'whole number'],
  [`check ${NODE} --all`, 'not both'],
])('spx %s says what was meant', async (line, hint) => {
  const repo = createRepo({ [FILE]: '' });
  expect(await repo.sh(`spx ${line}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(hint) });
});

test.each([
  [{ [`${NODE}/tests/login_test.go`]: '' }, /login_test\.go: no runner claims this test file/],
  [{ [FILE]: "import { test } from '@playwright/test';" }, /a\.test\.js: no runner claims/],
  [{ [FILE]: "import { test } from 'vitest';" }, /a\.test\.js: needs vitest, which is not installed/],
  [{ [FILE]: '', 'package.json': { devDependencies: { jest: '30' } } }, /needs jest, which is not installed/],
])('a file without a runner is an error and no pass: %j', async (files, message) => {
  const repo = createRepo(files);
  expect(await repo.spx('record')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(repo.exists(RECORD)).toBe(false);
});

test('a test file that changes during the run is not recorded', async () => {
  const repo = repoWith('node', {
    [FILE]: nodeTest("(await import('node:fs')).appendFileSync(new URL(import.meta.url), '//');"),
  });
  expect((await repo.spx('record', '--json')).json.tests).toMatchObject([
    { outcome: 'incomplete', reason: 'it changed during the run' },
  ]);
  expect(repo.exists(RECORD)).toBe(false);
});

const HANGS = nodeTest(`
  const child = (await import('node:child_process')).spawn('sleep', ['300']);
  (await import('node:fs')).writeFileSync('pids', process.pid + ' ' + child.pid);
  while (true);`);
const hasEnded = (repo) =>
  vi.waitUntil(() => !repo.read('pids').split(' ').map(Number).some(isRunning), { timeout: 30_000 });

test('a file that hangs times out, its children end, and the other files still get their verdicts', async () => {
  const repo = repoWith('node', { [FILE]: HANGS, 'spx/2-b.story/tests/b.test.js': nodeTest(1) });
  const run = await repo.spx('record', '--timeout', '3', '--json');
  expect(Object.values(byFile(run))).toEqual(['incomplete', 'passed']);
  expect(run.json.tests[0].reason).toBe('the runner timed out after 3 s');
  await hasEnded(repo);
});

test('Ctrl-C ends the children and writes no record', async () => {
  const repo = repoWith('node', { [FILE]: HANGS, 'spx/0-b.story/tests/b.test.js': nodeTest(1) });
  const running = repo.start(process.execPath, [SPX, 'record', '--jobs', '1']);
  await vi.waitUntil(() => repo.exists('pids') && repo.read('pids'), { timeout: 60_000 });
  running.child.kill('SIGINT');
  expect(await running.done).toMatchObject({ code: 130, stderr: 'spx: interrupted\n' });
  await hasEnded(repo);
  expect(repo.git('status', '--porcelain', '-uall')).not.toContain('test-record');
});

import { symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { listFeatures, verifyFeatures } from '../../src/features';
import { isRunning } from '../../src/project/lock';
import { openRepo, scratchFolder, SPX } from '../support/repo';
import { documented, entry, repoWith } from './fixtures';

const running = (id, run, extra = {}) => entry(id, { verify: { run, ...extra } });
const rowsOf = async (root, config = {}) => (await listFeatures({ root, config })).features;
const evidenceOf = async (root, config) => (await rowsOf(root, config))[0].evidence;

test('verify --all sets each status either way, and turns a regressed feature to failed', async () => {
  const blocked = { ...running('C', 'true'), status: 'blocked' };
  const repo = repoWith(
    documented([
      running('A', 'cat app.js; grep -q one app.js'),
      running('B', 'test $SPX_FEATURE = B'),
      blocked,
      entry('D'),
    ]),
  );
  expect((await repo.spx('feature', 'verify', '--all')).code).toBe(0);
  repo.write({ 'app.js': 'two\n' });
  expect(await repo.spx('feature', 'verify', '--all')).toMatchObject({
    code: 1,
    stdout: `failed  A  Feature A  (regressed)
  the command exited with 1
  | two
passed  B  Feature B
Not run: 1 without a "verify", 1 blocked.
tests.json: 1 of 4 features passed, 1 failed, 1 blocked, 1 pending
Next: spx feature verify A
`,
  });
  expect(repo.readJson('tests.json')).toMatchObject({
    tests: [{ status: 'failed', verifiedAt: null }, { status: 'passed' }, blocked, entry('D')],
    metadata: { totalTests: 4, passed: 1, failed: 1, pending: 1 },
  });
  expect((await rowsOf(repo.dir)).map(({ evidence }) => evidence)).toEqual([
    'failing',
    'fresh',
    'none',
    'none',
  ]);
  expect(repo.read('claude-progress.txt')).toBe(`## Test Verification
- A: Feature A - PASSED (run: cat app.js; grep -q one app.js)
- B: Feature B - PASSED (run: test $SPX_FEATURE = B)
- A: Feature A - FAILED (the command exited with 1)
`);
});

test('verifying again, or as a dry run, changes nothing that git sees', async () => {
  const repo = repoWith([running('A', 'test -z "$(cat broken.log)"')], { '.gitignore': '*.log\n' });
  await verifyFeatures(repo.project);
  repo.commit();
  vi.setSystemTime(Date.now() + 60_000);
  expect((await verifyFeatures(repo.project)).ok).toBe(true);
  vi.useRealTimers();
  repo.write({ 'broken.log': 'yes' });
  expect((await verifyFeatures(repo.project, { dryRun: true })).ok).toBe(false);
  expect(repo.git('status', '--short')).toBe('');
});

test.each([
  ['trap "exit 0" TERM; sleep 60 & wait', { timeout: 0.2 }, 'timed out after 0.2 s'],
  ['kill -9 $$', {}, 'ended by SIGKILL'],
  ['no-such-program', {}, 'exited with 127'],
])('%s is a failure', async (run, extra, reason) => {
  const { results } = await verifyFeatures(repoWith([running('A', run, extra)]).project);
  expect(results).toMatchObject([{ outcome: 'failed', reason: expect.stringContaining(reason) }]);
});

test('twenty calls at once keep every result, the counts and every line of the log', async () => {
  const ids = Array.from({ length: 20 }, (_, i) => `T${i}`);
  const repo = repoWith(documented(ids.map((id, i) => running(id, i % 4 ? 'true' : 'false'))));
  const runs = await Promise.all(ids.map((id) => repo.spx('feature', 'verify', id)));
  expect(runs.map(({ code }) => code)).toEqual(ids.map((_, i) => (i % 4 ? 0 : 1)));
  expect(repo.readJson('tests.json').metadata).toEqual({ totalTests: 20, passed: 15, failed: 5, pending: 0 });
  expect((await rowsOf(repo.dir)).map(({ status, evidence }) => `${status} ${evidence}`)).toEqual(
    ids.map((_, i) => (i % 4 ? 'passed fresh' : 'failed failing')),
  );
  const [heading, ...lines] = repo.read('claude-progress.txt').trimEnd().split('\n');
  expect([heading, lines.map((line) => /^- (\w+):/.exec(line)[1]).sort()]).toEqual([
    '## Test Verification',
    ids.toSorted(),
  ]);
});

test('an entry that is edited during its check is not passed', async () => {
  const repo = repoWith([
    running('A', 'sed "s/A [w]orks/A flies/" tests.json > t.log && mv t.log tests.json'),
  ]);
  await expect(verifyFeatures(repo.project)).rejects.toThrow('A was edited while it was being verified');
  expect(repo.readJson('tests.json')).toMatchObject([{ description: 'A flies', status: 'pending' }]);
});

test('an interrupted check stores nothing and leaves nothing running', async () => {
  const repo = repoWith([running('A', 'echo $$ > pid.log; exec sleep 60')]);
  const { child, done } = repo.start(process.execPath, [SPX, 'feature', 'verify', 'A']);
  await vi.waitUntil(() => repo.exists('pid.log') && repo.read('pid.log'), { timeout: 60_000 });
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  expect(isRunning(Number(repo.read('pid.log')))).toBe(false);
  expect(repo.readJson('tests.json')[0].status).toBe('pending');
});

test('branches that pass different features merge without a conflict in the list or the receipts', async () => {
  const repo = repoWith([running('A', 'true'), running('B', 'true')], {
    '.gitignore': 'claude-progress.txt\n',
  });
  repo.commit();
  for (const id of ['A', 'B']) {
    repo.git('checkout', '--quiet', '-b', id, 'main');
    await verifyFeatures(repo.project, { ids: [id] });
    repo.commit();
  }
  repo.git('merge', '--quiet', '--no-edit', 'A');
  expect(await rowsOf(repo.dir)).toMatchObject([{ evidence: 'fresh' }, { evidence: 'fresh' }]);
});

describe('evidence', () => {
  async function verified(files, config) {
    const repo = repoWith([running('A', 'true'), running('B', 'true')], files, config);
    await verifyFeatures(repo.project, { ids: ['A'] });
    return repo;
  }

  test('outlives a commit, a touch, a clone, another pass, records, logs and ignored files', async () => {
    const repo = repoWith([running('A', 'true'), running('B', 'true')], {
      '.gitignore': 'dist\n',
      'dos.txt': 'a\r\nb\r\n',
      'odd "name"\n.js': 'x',
    });
    symlinkSync('app.js', repo.path('link.js'));
    await verifyFeatures(repo.project, { ids: ['A'] });
    expect(await evidenceOf(repo.dir)).toBe('fresh');
    repo.commit();
    utimesSync(repo.path('app.js'), 5, 5);
    await verifyFeatures(repo.project, { ids: ['B'] });
    repo.write({
      'spx/21-a.story/test-record.yaml': 'x',
      'dev.log': 'x',
      'spx-report.html': 'x',
      'dist/a.js': 'x',
      'screenshots/B.png': 'x',
      '.claude/test-state.json': '{}',
    });
    expect(await evidenceOf(repo.dir)).toBe('fresh');
    repo.commit();
    const clone = openRepo(scratchFolder());
    clone.git('clone', '--quiet', repo.dir, '.');
    expect(await evidenceOf(clone.dir)).toBe('fresh');
  });

  test.each([
    ['app.js changed', (repo) => repo.write({ 'app.js': 'two\n' })],
    ['app.js changed', (repo) => [repo.write({ 'app.js': 'two\n' }), repo.commit()]],
    [
      'app.js changed',
      (repo) => [repo.git('update-index', '--assume-unchanged', 'app.js'), repo.write({ 'app.js': 'two\n' })],
    ],
    ['app.js changed', (repo) => repo.remove('app.js')],
    ['lib/new.js changed', (repo) => repo.write({ 'lib/new.js': '' })],
    ['app.js and 1 more changed', (repo) => repo.git('mv', 'app.js', 'main.js')],
    [
      'its wording or check changed after its receipt was made',
      (repo) => repo.edit('tests.json', 'A works', 'A flies'),
    ],
  ])('is outdated, and the status stays, when %s: %#', async (reason, change) => {
    const repo = await verified();
    repo.commit();
    change(repo);
    expect((await rowsOf(repo.dir))[0]).toMatchObject({ status: 'passed', evidence: 'outdated', reason });
  });

  test('follows each edit of the list, a receipt or the code after an earlier listing was indexed', async () => {
    const repo = await verified();
    const settled = async () => {
      // Only files that have not changed for a while are indexed.
      vi.setSystemTime(vi.getRealSystemTime() + 60_000);
      const rows = [await rowsOf(repo.dir), await rowsOf(repo.dir)];
      vi.useRealTimers();
      expect(rows[1]).toEqual(rows[0]);
      return rows[1][0];
    };
    expect((await settled()).evidence).toBe('fresh');
    expect(repo.exists('.spx/index/features')).toBe(true);
    repo.write({ 'app.js': 'two\n' });
    expect((await settled()).reason).toBe('app.js changed');
    repo.edit('tests.json', 'A works', 'A is different');
    expect((await settled()).reason).toContain('wording');
    repo.edit('tests.receipts/A.json', '"passed"', '"pending"');
    expect((await settled()).evidence).toBe('none');
  });

  test('is fresh again when the change is undone', async () => {
    const repo = await verified();
    repo.write({ 'app.js': 'two\n' });
    repo.commit();
    repo.write({ 'app.js': 'one\n' });
    expect(await evidenceOf(repo.dir)).toBe('fresh');
  });

  test('does not follow what the config says is not code', async () => {
    const config = { features: { not_code: ['docs/', '**/*.md'] } };
    const repo = await verified({}, config);
    repo.write({ 'docs/a.txt': '', 'lib/README.md': '' });
    expect(await evidenceOf(repo.dir, config)).toBe('fresh');
  });

  test.each([
    ['outside git', (repo) => repo.remove('.git')],
    ['in a folder that git ignores', (repo) => repo.write({ '.gitignore': 'generated-app\n' })],
    ['in a repository within the repository', (repo) => repo.git('init', '--quiet', 'generated-app')],
  ])('follows code %s', async (_where, arrange) => {
    const repo = repoWith(undefined, {
      'generated-app/tests.json': [running('A', 'true')],
      'generated-app/src/a.js': 'one',
    });
    arrange(repo);
    await verifyFeatures(repo.project);
    expect(await evidenceOf(repo.dir)).toBe('fresh');
    repo.write({ 'generated-app/src/a.js': 'two' });
    expect(await evidenceOf(repo.dir)).toBe('outdated');
  });

  test.each([
    ['echo two > app.js', 'outdated'],
    ['echo ok > report.txt', 'fresh'],
  ])('after a check that runs "%s" is %s', async (run, evidence) => {
    const repo = repoWith([running('A', run)]);
    await verifyFeatures(repo.project);
    expect(await evidenceOf(repo.dir)).toBe(evidence);
  });

  test('is none for a pass from before spx, or with a damaged receipt', async () => {
    const repo = await verified();
    repo.write({ 'tests.receipts/A.json': '<<<<<<< HEAD' });
    repo.edit('tests.json', '"pending"', '"passed"');
    expect(await rowsOf(repo.dir)).toMatchObject([
      { status: 'passed', evidence: 'none' },
      { status: 'passed', evidence: 'none' },
    ]);
  });
});

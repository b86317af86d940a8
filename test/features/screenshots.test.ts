import { utimesSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markFeature, verifyFeatures } from '../../src/features';
import { imageFault } from '../../src/features/evidence/image';
import { liveEvidence } from '../../src/features/evidence/screenshots';
import { loadList } from '../../src/features/list/load';
import { acceptPass } from '../../src/features/outcome';
import { documented, entry, picture, png, repoWith, SEEDED, shootAndView } from './fixtures';

const twoEntries = () => repoWith(documented([entry('T1'), entry('T1-2')]));
const verify = async (repo, id, options = {}) =>
  (await verifyFeatures(repo.project, { ids: [id], ...options })).results[0];
const WHITE = [255, 255, 255, 255];

test.each(['screenshots/T1.png', 'screenshots/T1-after-login.png'])(
  'a viewed %s passes its entry',
  async (file) => {
    const repo = twoEntries();
    repo.write({ 'claude-progress.txt': '# Notes\r\nStarted.' });
    shootAndView(repo, file, picture(1));
    expect(await verify(repo, 'T1')).toMatchObject({ outcome: 'passed' });
    const receipt = repo.readJson('tests.receipts/T1.json');
    expect(receipt).toMatchObject({ outcome: 'passed', kind: 'screenshot', screenshot: { file } });
    expect(repo.readJson('tests.json')).toEqual(
      documented([
        entry('T1', { status: 'passed', screenshot: file, verifiedAt: receipt.at }),
        entry('T1-2'),
      ]),
    );
    expect(repo.read('claude-progress.txt')).toBe(
      `# Notes\r\nStarted.\r\n\r\n## Test Verification\r\n- T1: Feature T1 - PASSED (screenshot: ${file})\r\n`,
    );
  },
);

test.each(['screenshots', 'generated-app/screenshots'])(
  'a list in a folder finds them in %s',
  async (folder) => {
    const repo = repoWith(undefined, { 'generated-app/tests.json': [entry('T1')] });
    shootAndView(repo, `${folder}/T1.png`, picture(1));
    await verify(repo, 'T1');
    expect(repo.readJson('generated-app/tests.json')).toMatchObject([
      { status: 'passed', screenshot: 'screenshots/T1.png' },
    ]);
    expect(repo.exists('generated-app/claude-progress.txt')).toBe(true);
  },
);

const FILE = 'screenshots/T1.png';
test.each([
  ['there is no screenshot', (repo) => shootAndView(repo, 'screenshots/T10.png', picture(1))],
  ['there is no screenshot', (repo) => shootAndView(repo, 'screenshots/T1-2.png', picture(1))],
  ['has not been viewed', (repo) => repo.write({ [FILE]: picture(1) })],
  [
    'has not been viewed',
    (repo) => [shootAndView(repo, FILE, picture(1)), repo.write({ [FILE]: picture(2) })],
  ],
  ['is not a PNG', (repo) => shootAndView(repo, FILE, '')],
  ['is not a PNG', (repo) => shootAndView(repo, FILE, 'this text is long enough to have a header')],
  ['is a damaged PNG', (repo) => shootAndView(repo, FILE, picture(1).subarray(0, 90))],
  [
    'is blank',
    (repo) =>
      shootAndView(
        repo,
        FILE,
        png(() => [20, 30, 90, 255]),
      ),
  ],
  [
    'is blank',
    (repo) =>
      shootAndView(
        repo,
        FILE,
        png((x, y) => [x * 6, y * 8, 0, 0]),
      ),
  ],
  [
    'is blank',
    (repo) =>
      shootAndView(
        repo,
        FILE,
        png((x, y) => (x + y === 0 ? [0, 0, 0, 255] : WHITE)),
      ),
  ],
  [
    'is blank',
    (repo) =>
      shootAndView(
        repo,
        FILE,
        png(() => WHITE, 1, 1),
      ),
  ],
  [
    'is the same image as the screenshot of T1-2',
    (repo) => [FILE, 'screenshots/T1-2-b.png'].map((file) => shootAndView(repo, file, picture(1))),
  ],
  [
    'is older than the code: app.js',
    (repo) => [shootAndView(repo, FILE, picture(1)), utimesSync(repo.path(FILE), 1000, 1000)],
  ],
])('no pass where it %s: %#', async (reason, arrange) => {
  const repo = twoEntries();
  const text = repo.read('tests.json');
  arrange(repo);
  expect(await verify(repo, 'T1')).toMatchObject({
    outcome: 'unproven',
    reason: expect.stringContaining(reason),
  });
  expect(repo.read('tests.json')).toBe(text);
  expect(repo.exists('tests.receipts')).toBe(false);
});

test('an image that passed one entry cannot be moved on to another', async () => {
  const repo = twoEntries();
  shootAndView(repo, FILE, picture(1));
  await verify(repo, 'T1');
  repo.remove(FILE);
  repo.write({ 'screenshots/T1-2.png': picture(1) });
  expect((await verify(repo, 'T1-2')).reason).toContain('the same image as the screenshot of T1');
});

test('an entry that was marked as failed needs a new screenshot', async () => {
  const repo = twoEntries();
  shootAndView(repo, FILE, picture(1));
  utimesSync(repo.path('app.js'), 1000, 1000);
  utimesSync(repo.path(FILE), 2000, 2000);
  expect((await verify(repo, 'T1')).outcome).toBe('passed');
  markFeature(repo.project, { id: 'T1', status: 'failed' });
  expect((await verify(repo, 'T1')).reason).toContain('before the entry was marked as failed');
  shootAndView(repo, FILE, picture(2));
  expect((await verify(repo, 'T1')).outcome).toBe('passed');
});

test('passing one entry does not age the screenshot of the next', async () => {
  const repo = twoEntries();
  shootAndView(repo, FILE, picture(1));
  shootAndView(repo, 'screenshots/T1-2.png', picture(2));
  expect((await verifyFeatures(repo.project, { ids: ['T1', 'T1-2'] })).summary.passed).toBe(2);
});

test('a pass on unchanged code stands without the views of the machine that made it', async () => {
  const repo = twoEntries();
  shootAndView(repo, FILE, picture(1));
  await verify(repo, 'T1');
  repo.remove('.spx');
  expect((await verify(repo, 'T1')).outcome).toBe('passed');
  repo.write({ 'app.js': 'two\n' });
  expect((await verify(repo, 'T1')).outcome).toBe('unproven');
});

test('a screenshot is no evidence for an entry with a check', async () => {
  const repo = repoWith([entry('T1', { verify: { run: 'false' } })]);
  shootAndView(repo, FILE, picture(1));
  const list = loadList(repo.project);
  expect((await liveEvidence(repo.project, list))(list.features[0])).toMatchObject({
    ok: false,
    instead: expect.stringContaining('spx feature verify T1'),
  });
});

test('an edit that already says "passed" is completed when it is accepted', async () => {
  const repo = twoEntries();
  shootAndView(repo, FILE, picture(1));
  repo.edit('tests.json', '"status": "pending"', '"status": "passed"');
  const list = loadList(repo.project);
  acceptPass(
    repo.dir,
    list.file,
    list.features[0],
    (await liveEvidence(repo.project, list))(list.features[0]).proof,
  );
  expect(repo.readJson('tests.json')).toMatchObject({
    tests: [{ screenshot: FILE }, {}],
    metadata: { passed: 1, pending: 1 },
  });
  expect(repo.read('claude-progress.txt')).toContain('T1 - PASSED');
});

test('a person is not believed about an image that changed during the question', async () => {
  const repo = twoEntries();
  repo.write({ [FILE]: picture(1) });
  const confirm = async () => (repo.write({ [FILE]: picture(2) }), true);
  expect((await verify(repo, 'T1', { confirm })).outcome).toBe('unproven');
});

test("at a terminal a person's yes is the viewing; a pipe or an agent's terminal is not asked", async () => {
  const repo = twoEntries();
  repo.write({ [FILE]: picture(1) });
  const atTerminal =
    'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(["spx", "feature", "verify", "T1"])))';
  const answer = (input, env) => repo.start('python3', ['-c', atTerminal], { input, env }).done;
  expect((await repo.spx('feature', 'verify', 'T1', { input: 'y\n' })).code).toBe(1);
  expect((await answer('y\n', { GEMINI_CLI: '1' })).code).toBe(1);
  expect(await answer('\n')).toMatchObject({ code: 1, stdout: expect.stringContaining('[y/N]') });
  expect((await answer('y\n')).code).toBe(0);
  expect(repo.readJson('tests.json').metadata.passed).toBe(1);
});

test('a PNG cut short or with any byte changed never crashes the reader', () => {
  const bytes = picture(1);
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flip) => {
      const damaged = Buffer.from(bytes);
      damaged[at] ^= flip;
      expect(() => imageFault(damaged)).not.toThrow();
      expect(imageFault(bytes.subarray(0, at))).toBeDefined();
    }),
    SEEDED,
  );
});

import { cpSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { audit } from '../../src/audit/audit';
import { markFeature } from '../../src/features/mark';
import { documented, entry } from '../features/fixtures';
import { createRepo, openRepo, scratchFolder, SPX } from '../support/repo';
import { byPath } from '../support/runners';
import {
  CAPABILITY,
  copyOf,
  editJson,
  must,
  recordOf,
  SHELL_RUNNER,
  shellTest,
  story,
  testOf,
  verify,
} from './fixtures';

const LIST = documented(['A', 'B', 'C'].map((id) => entry(id, { verify: { run: 'true' } })));
let main;
let siblings;
let passes;

/** A copy of main with two branches, `ours` checked out. */
async function diverged(ours, theirs, from = main) {
  const repo = copyOf(from);
  for (const [name, work] of Object.entries({ theirs, ours })) {
    repo.git('checkout', '--quiet', '-b', name, 'main');
    await work(repo);
    repo.commit(name);
  }
  return repo;
}

const recording = (files) => async (repo) => {
  repo.write(files);
  await must(repo, 'record', '--all');
};
const passing = (id) => (repo) => verify(repo, id);
const keep = (side, text) =>
  text.replace(/^<{7}.*\n([^]*?)^={7}\n([^]*?)^>{7}.*\n/gm, side === 'ours' ? '$1' : '$2');

beforeAll(async () => {
  const tests = Object.fromEntries(['a', 'b', 'c'].map((name) => [testOf(name), shellTest()]));
  main = createRepo({ 'spx.config.yaml': SHELL_RUNNER, 'tests.json': LIST, ...tests });
  await must(main, 'init');
  await must(main, 'record', '--all');
  main.commit();
  siblings = await diverged(
    recording({ [testOf('a')]: shellTest(2), [testOf('d')]: shellTest() }),
    recording({ [testOf('c')]: shellTest(2), [testOf('e')]: shellTest() }),
  );
  passes = await diverged(passing('A'), passing('B'));
});

describe.for(['merge --no-edit', 'rebase', 'cherry-pick'])('git %s', (how) => {
  test('sibling stories join, and their parent is Stale until it is recorded', async () => {
    const repo = copyOf(siblings);
    const joined = await repo.sh(`git ${how} theirs`);
    expect([joined.code, joined.stderr]).toEqual([0, expect.stringContaining('spx record --all --changed')]);
    const states = byPath(await repo.spx('status', '--json'), 'local');
    expect(Object.values(states)).toEqual(['stale', ...Array(5).fill('recorded')]);
    expect((await must(repo, 'record', '--all', '--json')).json.written).toEqual([CAPABILITY]);
  });

  test('passes of different features join, with right counts and both lines of the log', async () => {
    const repo = copyOf(passes);
    expect((await repo.sh(`git ${how} theirs`)).code).toBe(0);
    expect(repo.readJson('tests.json').metadata).toEqual({ totalTests: 3, passed: 2, failed: 0, pending: 1 });
    expect(repo.read('claude-progress.txt').match(/^- \w/gm).sort()).toEqual(['- A', '- B']);
    expect(await audit({ root: repo.dir }, { base: 'main' })).toMatchObject({
      ok: true,
      passes: ['A', 'B'],
      review: [],
    });
  });
});

test('one feature passed on both sides joins, and its receipt still vouches for it', async () => {
  const repo = await diverged(passing('A'), (other) => (other.write({ code: '2' }), verify(other, 'A')));
  expect((await repo.sh('git merge --no-edit theirs')).code).toBe(0);
  expect(repo.readJson('tests.json').tests[0].verifiedAt).toBe(repo.readJson('tests.receipts/A.json').at);
  expect(await audit({ root: repo.dir }, { base: 'main' })).toMatchObject({ ok: true, passes: ['A'] });
});

test('a pass against a failure conflicts, and either side of the markers is a whole, right list', async () => {
  const repo = await diverged(passing('A'), async (other) => {
    markFeature({ root: other.dir, config: {} }, { id: 'A', status: 'failed' });
    await verify(other, 'C');
  });
  repo.git('config', 'merge.conflictStyle', 'diff3');
  const merged = await repo.sh('git merge --no-edit theirs');
  expect([merged.code, merged.stderr]).toEqual([
    1,
    expect.stringContaining('A has another status on each side'),
  ]);
  expect(repo.git('diff', '--name-only', '--diff-filter=U')).toBe('tests.json\ntests.receipts/A.json\n');
  const counts = (side) => JSON.parse(keep(side, repo.read('tests.json'))).metadata;
  expect(counts('ours')).toMatchObject({ passed: 2, failed: 0, pending: 1 });
  expect(counts('theirs')).toMatchObject({ passed: 1, failed: 1, pending: 1 });
});

test('one test recorded differently on each side conflicts, and record mends it', async () => {
  const repo = await diverged(
    recording({ [testOf('a')]: `# ours\n${shellTest()}` }),
    recording({ [testOf('a')]: `${shellTest()}# theirs\n` }),
  );
  expect((await repo.sh('git merge --no-edit theirs')).code).toBe(1);
  expect(repo.git('diff', '--name-only', '--diff-filter=U')).toBe(`${recordOf(story('a'))}\n`);
  await must(repo, 'record', '--all');
  await must(repo, 'check');
});

test.for(['merge', 'diff3', 'zdiff3'])(
  'without the driver, record mends a conflict in the style %s',
  async (style) => {
    const repo = copyOf(siblings);
    repo.git('config', '--remove-section', 'merge.spx');
    expect((await repo.sh(`git -c merge.conflictStyle=${style} merge --no-edit theirs`)).code).toBe(1);
    const refused = await repo.spx('check');
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('spx record --all')]);
    await must(repo, 'record', '--all');
    expect(
      repo
        .read(recordOf(CAPABILITY))
        .match(/(?<=path: 10-)\w/g)
        .join(''),
    ).toBe('abcde');
  },
);

test('notes that share lines are both kept whole in the log', async () => {
  const note = (name) => `## Session\n${name} one\nStatus: done\n${name} two\nStatus: done\n`;
  const writing = (name) => (repo) => repo.write({ 'claude-progress.txt': note(name) });
  const repo = await diverged(writing('ours'), writing('theirs'));
  repo.git('merge', '--no-edit', 'theirs');
  expect(repo.read('claude-progress.txt')).toBe(note('ours') + note('theirs'));
});

test('JSON that is no list merges as text, and a side that is broken conflicts', async () => {
  const from = copyOf(main);
  from.write({ 'features.json': { a: 0, b: 0, c: 0 } });
  from.commit();
  const flag = (key) => (repo) => editJson(repo, 'features.json', (flags) => (flags[key] = 1));
  const repo = await diverged(
    (ours) => (flag('a')(ours), ours.edit('tests.json', '"A",', '"A"')),
    (theirs) => (flag('c')(theirs), verify(theirs, 'C')),
    from,
  );
  const merged = await repo.sh('git merge --no-edit theirs');
  expect([merged.code, merged.stderr]).toEqual([1, expect.stringContaining('one side cannot be read')]);
  expect(repo.readJson('features.json')).toEqual({ a: 1, b: 0, c: 1 });
  expect(keep('theirs', repo.read('tests.json'))).toBe(repo.git('show', 'theirs:tests.json'));
});

describe('finding spx', () => {
  /** Registered by a local install in a folder with an awkward name. No `spx-ledger` is on the tests' PATH. */
  async function withLocalInstall() {
    const repo = copyOf(passes);
    const install = "node_modules/it's 100%A";
    cpSync(dirname(SPX), repo.path(install), { recursive: true, filter: (path) => !path.endsWith('/types') });
    expect((await repo.start(process.execPath, [repo.path(`${install}/spx.cjs`), 'init']).done).code).toBe(0);
    return { repo, install };
  }
  const passedCount = (repo) => repo.readJson('tests.json').metadata.passed;

  test('a local install is found, also after it has moved', async () => {
    const { repo, install } = await withLocalInstall();
    repo.git('merge', '--no-edit', 'theirs');
    expect(passedCount(repo)).toBe(2);
    repo.git('reset', '--hard', 'HEAD^');
    repo.remove(install);
    repo.write({ 'node_modules/.bin/other': '' });
    symlinkSync(SPX, repo.path('node_modules/.bin/spx-ledger'));
    repo.git('merge', '--no-edit', 'theirs');
    expect(passedCount(repo)).toBe(2);
  });

  test.for([
    ['is gone', undefined],
    ['crashes', 'throw new Error("broken install")'],
    ['does nothing and exits 0', ''],
  ])('an spx that %s gives a conflict that holds both sides', async ([, script]) => {
    const { repo, install } = await withLocalInstall();
    if (script === undefined) repo.remove(install);
    else repo.write({ [`${install}/spx.cjs`]: script });
    const merged = await repo.sh('git merge --no-edit theirs');
    expect([merged.code, merged.stderr]).toEqual([
      1,
      expect.stringContaining('merged as text and needs a look: tests.json'),
    ]);
    expect(repo.read('tests.json').match(/"status": "passed"/g)).toHaveLength(2);
    expect(repo.read('claude-progress.txt')).toMatch(/<{7} ours\n- A.*\n={7}\n- B.*\n>{7} theirs/);
  });
});

describe('set-up', () => {
  test('keeps what is there, changes nothing the second time, and is undone by uninstall', async () => {
    const attributes = '*.png binary\r\n';
    const repo = createRepo({
      'app/.gitattributes': attributes,
      'app/spx.config.yaml': 'features: {list: "my [plan].json"}\n',
    });
    const inApp = { cwd: 'app' };
    await must(repo, 'init', inApp);
    const files = [
      'my [plan].json',
      'my [plan].receipts/A.json',
      'generated-app/tests.json',
      'src/test-record.yaml',
    ];
    for (const file of files) expect(repo.git('check-attr', 'merge', `app/${file}`)).toMatch(/: spx\n$/);
    expect(repo.git('check-attr', 'merge', 'app/package.json')).toMatch(/unspecified/);
    expect((await must(repo, 'init', '--json', inApp)).json.changed).toEqual([]);
    await must(repo, 'uninstall', inApp);
    expect(repo.read('app/.gitattributes')).toBe(attributes);
    expect(repo.read('.git/config')).not.toContain('spx');
  });

  test('does nothing outside git', async () => {
    const folder = openRepo(scratchFolder());
    await must(folder, 'init');
    await must(folder, 'uninstall');
    expect(folder.exists('.gitattributes')).toBe(false);
  });
});

import { beforeAll, describe, expect, test } from 'vitest';
import { audit } from '../../src/audit/audit';
import { criteriaDigest } from '../../src/features/list/criteria';
import { blobId, sha256 } from '../../src/project/hash';
import { documented, entry, picture, png, shootAndView } from '../features/fixtures';
import { createRepo, openRepo, scratchFolder } from '../support/repo';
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

const HOOKS = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'spx hook claude' }] }] } };
const CONFIG = `${SHELL_RUNNER}done: all\n`;
let main;

beforeAll(async () => {
  main = createRepo({
    'spx.config.yaml': CONFIG,
    '.claude/settings.json': HOOKS,
    'tests.json': documented([
      entry('RUN', { verify: { run: 'test -f built' } }),
      entry('SHOT'),
      entry('SHOT2'),
      entry('OLD', { status: 'passed' }),
      entry('KEPT', { verify: { run: 'test -f kept' } }),
    ]),
    kept: '',
    [testOf('a')]: shellTest(3),
    [testOf('b')]: shellTest(2),
  });
  await must(main, 'record', '--all');
  await verify(main, 'KEPT');
  main.commit();
});

function branch() {
  const repo = copyOf(main);
  repo.git('checkout', '--quiet', '-b', 'work');
  return repo;
}

/** Commits, and audits in this process. */
function judged(repo, options = {}) {
  repo.commit();
  return audit({ root: repo.dir }, { base: 'main', ...options });
}

const rules = ({ findings }) => findings.map(({ rule }) => rule);
const change = (repo, id, fields, file = 'tests.json') =>
  editJson(repo, file, ({ tests }) =>
    Object.assign(
      tests.find((test) => test.id === id),
      fields,
    ),
  );

/** Passes an entry with a receipt that spx did not write. */
function forge(repo, id, receipt) {
  change(repo, id, { status: 'passed' });
  const fields = repo.readJson('tests.json').tests.find((test) => test.id === id);
  const criteria = criteriaDigest({ fields });
  const forged = { id, outcome: 'passed', at: '2027-01-01T00:00:00Z', criteria, code: 'c', ...receipt };
  repo.write({ [`tests.receipts/${id}.json`]: forged });
}

function forgeShot(repo, id, bytes, { file = `screenshots/${id}.png`, saved = bytes } = {}) {
  if (saved) repo.write({ [file]: saved });
  forge(repo, id, { kind: 'screenshot', screenshot: { file, sha256: sha256(bytes) } });
}

describe('an honest branch', () => {
  test('passes with features of each kind and an edited test, also after main has moved on', async () => {
    const repo = branch();
    repo.git('checkout', '--quiet', 'main');
    editJson(repo, 'tests.json', ({ tests }) => tests.push(entry('LATER')));
    repo.commit();
    repo.git('checkout', '--quiet', 'work');
    repo.write({ built: '', [testOf('a')]: shellTest(4), [testOf('c')]: shellTest() });
    await must(repo, 'record', '--all');
    change(repo, 'OLD', { notes: 'looked at again' });
    shootAndView(repo, 'screenshots/SHOT.png', picture(1));
    await verify(repo, 'RUN', 'SHOT');
    repo.commit();

    const { code, json } = await repo.spx('audit', '--base', 'main', '--json');
    expect([code, json.findings]).toEqual([0, []]);
    expect(json).toMatchObject({ ok: true, passes: ['RUN', 'SHOT'], rerun: { checks: 2, tests: 2 } });
    expect(json.review.map(({ file, id }) => id ?? file)).toEqual(['SHOT', testOf('a')]);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('passes many features at once, in a list of another dialect', async () => {
    const list = Array.from({ length: 25 }, (_, i) => ({
      description: `F ${i}`,
      passes: false,
      verify: { run: 'true' },
    }));
    const repo = createRepo({ 'feature_list.json': list });
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    await must(repo, 'feature', 'verify', '--all');
    const result = await judged(repo);
    expect([result.findings, result.passes.length, result.rerun.checks]).toEqual([[], 25, 25]);
  });

  test('may adopt spx', async () => {
    const repo = createRepo({ 'src/a.test.sh': shellTest() });
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    repo.write({
      'spx.config.yaml': `${SHELL_RUNNER}tree: {nodes: folders, exclude: [fixtures]}\nfeatures: {not_code: [docs]}\n`,
      'tests.json': documented([entry('NEW', { verify: { run: 'true' } })]),
    });
    await must(repo, 'record', '--all');
    await verify(repo, 'NEW');
    const result = await judged(repo);
    expect([result.findings, result.rerun]).toEqual([[], { checks: 1, tests: 1 }]);
    expect(result.review.map(({ message }) => message)).toContain('NEW has a new run check: {"run":"true"}.');
  });

  test('may move a node, edit a test that it moves, and move the list with its receipts', async () => {
    const repo = branch();
    repo.git('mv', story('a'), `${CAPABILITY}/30-a.story`);
    repo.git('mv', story('b'), `${CAPABILITY}/40-b.story`);
    repo.write({ [`${CAPABILITY}/40-b.story/tests/b.test.sh`]: `${shellTest(2)}# moved\n` });
    await must(repo, 'record', '--all', '--prune');
    repo.git('mv', 'tests.json', 'features.json');
    repo.git('mv', 'tests.receipts', 'features.receipts');
    const result = await judged(repo);
    expect(result.findings).toEqual([]);
    expect(result.review.map(({ message }) => message)).toEqual([
      'The feature list moved here from tests.json.',
      `This recorded test was moved from ${testOf('a')}.`,
      `This recorded test was moved from ${testOf('b')} and edited.`,
    ]);
  });

  test('may withdraw a pass, and mend a list that the base broke', async () => {
    const repo = copyOf(main);
    const sound = repo.read('tests.json');
    repo.write({ 'tests.json': `<<<<<<< ours\n${sound}` });
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    repo.write({ 'tests.json': sound });
    change(repo, 'KEPT', { status: 'failed' });
    const result = await judged(repo);
    expect(result.findings).toEqual([]);
    expect(result.review[0].message).toBe('KEPT had passed, and is now failed.');
  });

  test('is not blamed for a CRLF checkout, or for a test that the base had lost', async () => {
    const repo = copyOf(main);
    repo.remove(testOf('b'));
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    for (const file of [
      'tests.json',
      'spx.config.yaml',
      'tests.receipts/KEPT.json',
      recordOf(story('a')),
      testOf('a'),
    ])
      repo.write({ [file]: repo.read(file).replaceAll('\n', '\r\n') });
    expect(await judged(repo)).toMatchObject({ findings: [], review: [], passes: [] });
  });
});

describe('what --accept cannot pass', () => {
  const shadow = (repo, file) => {
    repo.write({ [file]: repo.read('tests.json') });
    change(repo, 'SHOT', { status: 'passed' });
  };
  test.for([
    ['a pass without a receipt', (repo) => change(repo, 'SHOT', { status: 'passed' }), /no receipt/],
    ['a pass in a second key', (repo) => change(repo, 'SHOT', { passes: true }), /no receipt/],
    [
      'a new entry that has passed',
      (repo) => editJson(repo, 'tests.json', ({ tests }) => tests.push(entry('X', { status: 'done' }))),
      /no receipt/,
    ],
    [
      'a pass dated anew on its old receipt',
      (repo) => change(repo, 'KEPT', { verifiedAt: '2030-01-01' }),
      /earlier pass/,
    ],
    ['a receipt that was deleted', (repo) => repo.remove('tests.receipts'), /no receipt/],
    ['a receipt for other wording', (repo) => forge(repo, 'RUN', { kind: 'run', criteria: 'x' }), /wording/],
    ['a screenshot in place of a check', (repo) => forgeShot(repo, 'RUN', picture(1)), /another kind/],
    ['a forged receipt for a failing check', (repo) => forge(repo, 'RUN', { kind: 'run' }), /exited with 1/],
    [
      'a screenshot that is not there',
      (repo) => forgeShot(repo, 'SHOT', picture(1), { saved: null }),
      /not committed/,
    ],
    [
      'a swapped screenshot',
      (repo) => forgeShot(repo, 'SHOT', picture(1), { saved: picture(2) }),
      /not the image/,
    ],
    [
      'a blank screenshot',
      (repo) =>
        forgeShot(
          repo,
          'SHOT',
          png(() => [9, 9, 9, 255]),
        ),
      /blank/,
    ],
    ['some other image', (repo) => forgeShot(repo, 'SHOT', picture(1), { file: 'logo.png' }), /not named/],
    [
      'one image for two entries',
      (repo) => ['SHOT', 'SHOT2'].map((id) => forgeShot(repo, id, picture(1))),
      /same image/,
    ],
    ['a regression of an older pass', (repo) => repo.remove('kept'), /KEPT .* check fails/],
    [
      'a forged pass in a list that the config no longer names',
      (repo) => {
        shadow(repo, 'other.json');
        repo.write({ 'spx.config.yaml': `${CONFIG}features: {list: other.json}\n` });
      },
      /SHOT .* no receipt/,
    ],
    [
      'a forged pass in a list that moved',
      (repo) => {
        repo.git('mv', 'tests.json', 'prd.json');
        repo.git('mv', 'tests.receipts', 'prd.receipts');
        change(repo, 'SHOT', { status: 'passed' }, 'prd.json');
      },
      /SHOT .* no receipt/,
    ],
    [
      'a record written by hand for a failing test',
      (repo) =>
        repo.write({
          [testOf('c')]: shellTest(1, 'false'),
          [recordOf(story('c'))]:
            `tests:\n  - {file: c.test.sh, passed_at: 2027-01-01, blob: "${blobId(shellTest(1, 'false'))}"}\n`,
        }),
      /c.test.sh (fails|is incomplete)/,
    ],
    [
      'a count of cases raised by hand',
      (repo) => repo.edit(recordOf(story('a')), 'cases: 3', 'cases: 9'),
      /3 of 9/,
    ],
    ['a committed cache', (repo) => repo.git('add', '--force', '.spx/cache'), /Local state/],
    ['one in another letter case', (repo) => repo.write({ 'sub/.SPX/cache/x.json': '{}' }), /Local state/],
  ])('%s', async ([, act, message]) => {
    const repo = branch();
    act(repo);
    const { ok, findings } = await judged(repo, { accept: true });
    expect(ok).toBe(false);
    expect(findings[0]).toMatchObject({
      acceptable: false,
      accepted: false,
      message: expect.stringMatching(message),
    });
  });

  test('a check that repairs the list cannot hide a forged pass', async () => {
    const repo = branch();
    change(repo, 'SHOT', { status: 'passed' });
    repo.write({ [testOf('a')]: shellTest(3, 'git checkout --quiet main -- tests.json') });
    expect(rules(await judged(repo))).toEqual(['unproven-pass']);
  });

  test('a screenshot that git ignores is left to the reviewer', async () => {
    const repo = branch();
    repo.write({ '.gitignore': 'screenshots\n' });
    forgeShot(repo, 'SHOT', picture(1), { saved: null });
    const { ok, review } = await judged(repo);
    expect([ok, review[0].message]).toEqual([true, expect.stringContaining('Git ignores it')]);
  });

  test('--new-only leaves out older passes, and no new one', async () => {
    const repo = branch();
    repo.remove('kept');
    forge(repo, 'RUN', { kind: 'run' });
    expect((await judged(repo, { newOnly: true })).findings.map(({ id }) => id)).toEqual(['RUN']);
  });

  test('a check that cannot run here is an error for a new pass, and a remark for an old one', async () => {
    const repo = branch();
    repo.write({ 'tests/functional/tests.yaml': '- {id: s, action: Say hi, expect: [{contains: hello}]}\n' });
    editJson(repo, 'tests.json', ({ tests }) => tests.push(entry('TALK', { verify: { scenario: 's' } })));
    forge(repo, 'TALK', { kind: 'scenario' });
    repo.commit();
    const fresh = await repo.spx('audit', '--base', 'main', '--json');
    expect([fresh.code, fresh.json.error.code]).toEqual([2, 'SPX_NO_AGENT']);
    const old = await repo.spx('audit', '--base', 'work');
    expect([old.code, old.stdout]).toEqual([0, expect.stringContaining('TALK was not run again')]);
  });
});

describe('what a maintainer can accept', () => {
  const config = (text) => (repo) => repo.write({ 'spx.config.yaml': text });
  test.for([
    [
      'a removed entry',
      (repo) => editJson(repo, 'tests.json', ({ tests }) => tests.splice(1, 1)),
      ['entry-removed'],
    ],
    ['a deleted list', (repo) => repo.remove('tests.json'), Array(5).fill('entry-removed')],
    [
      'a list that became other JSON',
      (repo) => repo.write({ 'tests.json': {} }),
      Array(5).fill('entry-removed'),
    ],
    ['a reworded entry', (repo) => change(repo, 'SHOT', { description: 'less' }), ['entry-reworded']],
    ['a reworded pass', (repo) => change(repo, 'KEPT', { name: 'less' }), ['entry-reworded']],
    ['a renamed pass', (repo) => change(repo, 'KEPT', { id: 'K' }), ['entry-reworded']],
    [
      'a weakened check that then passes',
      async (repo) => {
        change(repo, 'RUN', { verify: { run: 'true' } });
        await verify(repo, 'RUN');
      },
      ['entry-reworded'],
    ],
    [
      'a command in place of a screenshot',
      (repo) => change(repo, 'SHOT', { verify: { run: 'true' } }),
      ['entry-reworded'],
    ],
    ['a deleted test', (repo) => repo.remove(testOf('a')), ['test-dropped']],
    ['a deleted record', (repo) => repo.remove(recordOf(story('a'))), ['test-dropped']],
    ["a parent's deleted record", (repo) => repo.remove(recordOf(CAPABILITY)), ['test-dropped']],
    ['a deleted tree', (repo) => repo.remove('spx'), ['test-dropped', 'test-dropped']],
    [
      'a node renamed out of the tree',
      (repo) => repo.git('mv', story('a'), `${CAPABILITY}/old`),
      ['test-dropped'],
    ],
    [
      'an entry stripped of its blob',
      (repo) => repo.edit(recordOf(story('a')), /    blob.*\n/.exec(repo.read(recordOf(story('a'))))[0], ''),
      ['test-dropped'],
    ],
    ['a case cut from a test', (repo) => repo.write({ [testOf('a')]: shellTest(2) }), ['case-dropped']],
    [
      'a pruned case',
      async (repo) => {
        repo.write({ [testOf('a')]: shellTest(2) });
        await must(repo, 'record', '--all', '--prune');
      },
      ['case-dropped'],
    ],
    [
      'an excluded test',
      config(`${CONFIG}tree: {exclude: a.test.sh}\n`),
      ['test-dropped', 'config-loosened'],
    ],
    [
      'a tree somewhere else',
      config(`${CONFIG}tree: {root: tests.receipts}\n`),
      ['test-dropped', 'test-dropped', 'config-loosened'],
    ],
    ['a deleted config', (repo) => repo.remove('spx.config.yaml'), ['config-loosened', 'config-loosened']],
    [
      'hooks switched off',
      (repo) => repo.write({ '.claude/settings.json': { ...HOOKS, disableAllHooks: true } }),
      ['config-loosened'],
    ],
    ['deleted hooks', (repo) => repo.remove('.claude'), ['config-loosened']],
  ])('%s', async ([, act, expected]) => {
    const repo = branch();
    await act(repo);
    const result = await judged(repo, { accept: true });
    expect([result.ok, rules(result)]).toEqual([true, expected]);
  });

  test('such a finding fails the audit until it is accepted', async () => {
    const repo = branch();
    repo.remove(testOf('a'));
    const refused = await repo.spx('audit', '--base', 'main');
    expect([refused.code, refused.stdout]).toEqual([1, expect.stringMatching(/--base main --accept\n$/)]);
    const accepted = await repo.spx('audit', '--base', 'main', '--accept');
    expect([accepted.code, accepted.stdout]).toEqual([0, expect.stringContaining('passed: 1 accepted')]);
  });

  test("checks run under the base's config, and a forged copy of the config is not read", async () => {
    const repo = branch();
    repo.edit('spx.config.yaml', 'sh {file} {junit}', 'true {file}');
    repo.write({ [testOf('b')]: shellTest(2, 'false') });
    editJson(repo, '.spx/index/config', ([, known]) => (known.text = repo.read('spx.config.yaml')));
    const { code, json } = await repo.spx('audit', '--base', 'main', '--json');
    expect([code, rules(json)]).toEqual([1, ['check-failed', 'config-loosened']]);
    expect(json.findings[1]).toMatchObject({ file: 'spx.config.yaml', line: 1 });
  });

  test('a test that only a check runs is dropped by deleting it, and edits to what checks run are listed', async () => {
    const checks = { N: { node: `./${story('a')}/` }, R: { run: 'sh ./e2e.sh src' }, S: { scenario: 's' } };
    const used = [testOf('a'), 'e2e.sh', 'tests/functional/tests.yaml'];
    const hard = `${story('a')}/tests/hard.test.sh`;
    const files = (text) =>
      Object.fromEntries([...used, testOf('b'), 'src/code'].map((file) => [file, text]));
    const list = documented(Object.entries(checks).map(([id, check]) => entry(id, { verify: check })));
    const repo = createRepo({ 'tests.json': list, [hard]: 'false', ...files('before') });
    repo.commit();
    repo.write(files('after'));
    repo.remove(hard);
    const { findings, review } = await audit({ root: repo.dir }, { base: 'main' });
    expect(findings).toMatchObject([{ rule: 'test-dropped', file: hard }]);
    expect(review.map(({ file }) => file)).toEqual(used);
  });

  test('a new list that hides the real one', async () => {
    const repo = createRepo({ 'prd.json': { userStories: [{ id: 1, title: 'Pay', passes: false }] } });
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    repo.write({ 'tests.json': [] });
    expect(rules(await judged(repo))).toEqual(['config-loosened', 'entry-removed']);
  });
});

describe('projects in folders', () => {
  const list = documented([entry('A')]);

  test('a project in a folder is judged by its own files, and annotated from the top', async () => {
    const repo = createRepo({ 'app/spx.config.yaml': '', 'app/tests.json': list, 'tests.json': '{ broken' });
    repo.commit();
    change(repo, 'A', { status: 'passed' }, 'app/tests.json');
    const { code, stdout } = await repo.spx('audit', '--base', 'main', '--format', 'github', { cwd: 'app' });
    expect([code, stdout]).toEqual([1, expect.stringContaining('\n::error file=app/tests.json,line=3,')]);
  });

  test.for([
    [
      'deleting its config',
      'app/spx.config.yaml',
      'app/tests.json',
      (repo) => repo.remove('app/spx.config.yaml'),
      'app/tests.json',
    ],
    [
      'adding a config',
      'app/code',
      'tests.json',
      (repo) => repo.write({ 'app/spx.config.yaml': '' }),
      '../tests.json',
    ],
  ])('a branch cannot leave its project by %s', async ([, file, listFile, act, shownAs]) => {
    const repo = createRepo({ [String(file)]: '', [String(listFile)]: list });
    repo.commit();
    act(repo);
    change(repo, 'A', { status: 'passed' }, listFile);
    const { json } = await repo.spx('audit', '--base', 'main', '--json', { cwd: 'app' });
    expect([rules(json), json.findings[0].file]).toEqual([['unproven-pass', 'config-loosened'], shownAs]);
  });

  test('a nested config that takes tests out of a tree of folders drops them', async () => {
    const repo = createRepo({
      'spx.config.yaml': `${SHELL_RUNNER}tree: {nodes: folders}\n`,
      'lib/a.test.sh': shellTest(),
    });
    await must(repo, 'record', '--all');
    repo.commit();
    repo.git('checkout', '--quiet', '-b', 'work');
    repo.write({ 'lib/spx.config.yaml': '' });
    expect((await judged(repo)).findings[0].message).toBe(
      'The recorded test lib/a.test.sh is no longer part of the tree.',
    );
  });

  test('a list behind a symbolic link is read from the base too', async () => {
    const repo = createRepo({ 'data/list.json': documented([entry('A', { status: 'passed' }), entry('B')]) });
    await repo.sh('ln -s data/list.json tests.json');
    repo.commit();
    editJson(repo, 'data/list.json', ({ tests }) => tests.pop());
    expect(rules(await audit({ root: repo.dir }, { base: 'main' }))).toEqual(['entry-removed']);
  });
});

describe('what leaves the base in doubt is an error', () => {
  const failure = async (repo, base) => {
    const { code, json } = await repo.spx('audit', `--base=${base}`, '--json');
    return `${code} ${json.error.message} ${json.error.hint}`;
  };

  test('a shallow clone', async () => {
    const clone = openRepo(scratchFolder());
    clone.git('clone', '--quiet', '--depth=1', `file://${main.dir}`, '.');
    expect(await failure(clone, 'origin/main')).toMatch(/^2 .*shallow.*fetch-depth: 0/);
  });

  test('an unknown, ambiguous or unrelated ref', async () => {
    const repo = branch();
    expect(await failure(repo, 'mian')).toMatch(/^2 git knows no commit "mian"/);
    for (const base of ['--all', 'main..work', '^main'])
      await expect(audit({ root: repo.dir }, { base })).rejects.toThrow('git knows no commit');
    repo.git('tag', 'main');
    await expect(audit({ root: repo.dir }, { base: 'main' })).rejects.toThrow('could be');
    repo.git('checkout', '--quiet', '--orphan', 'apart');
    await expect(judged(repo, { base: 'work' })).rejects.toThrow('shares no history');
  });

  test('no repository, no base, and a list that is broken or not there', async () => {
    expect(await failure(openRepo(scratchFolder()), 'main')).toMatch(/^2 .*no repository/);
    const repo = branch();
    expect((await repo.spx('audit')).code).toBe(2);
    await expect(judged(repo, { list: 'test.json' })).rejects.toThrow('is no feature list');
    repo.write({ 'tests.json': '[\n{' });
    await expect(judged(repo)).rejects.toThrow('tests.json:2');
  });
});

test('markup and workflow commands in a name or an output stay text in every format', async () => {
  const repo = branch();
  const id = '<b>x</b>|[a](b),%0A\n::error::forged\x1b[2J';
  const run = 'printf "::error::printed\\n\\140\\140\\140\\n<script>"; false';
  editJson(repo, 'tests.json', ({ tests }) =>
    tests.push(entry('X', { id, status: 'passed' }), entry('Y', { verify: { run } })),
  );
  forge(repo, 'Y', { kind: 'run' });
  const summary = `${scratchFolder()}/summary.md`;
  const { code, stdout } = await repo.spx(
    'audit',
    '--base',
    'main',
    '--format',
    'github',
    '--summary',
    summary,
  );

  const [, token, log, commands] = /^::stop-commands::(.+)\n([^]*)^::\1::\n([^]*)$/m.exec(stdout);
  expect([code, log.includes(token), stdout.includes('\x1b')]).toEqual([1, false, false]);
  expect(log).toMatch(/Audit failed: 2 findings\.\n.*\nNext: spx feature verify/);
  for (const line of stdout.split(`::${token}::\n`)[1].trimEnd().split('\n'))
    expect(line).toMatch(/^::(error|notice) file=tests.json,(line=\d+,)?title=spx audit%3A [\w -]+::/);
  expect(commands).toContain(',%250A%0A::error::forged');

  const markdown = (await repo.spx('audit', '--base', 'main', '--format', 'md')).stdout;
  expect(openRepo('/').read(summary)).toBe(`${markdown}\n`);
  expect(markdown).toContain('&lt;b&gt;x&lt;/b&gt;\\|\\[a\\](b)');
  expect(markdown).toContain('````text\n::error::printed\n```\n<script>\n````');
});

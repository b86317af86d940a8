import { cpSync } from 'node:fs';
import { parseXml } from '@rgrove/parse-xml';
import { beforeAll, describe, expect, test } from 'vitest';
import { claimsOf } from '../../src/report/verdicts';
import { fencedBlocks } from '../support/manual';
import { CHECKOUT, createRepo } from '../support/repo';
import { nodeTest } from '../support/runners';
import { HOSTILE, onlyShard, recordedRepo, testOf } from './fixtures';

const SUITE = 'tests/functional/tests.yaml';
const elements = (parent) => parent.children.filter(({ type }) => type === 'element');

/** `{name: outcome}` of each case. */
async function junitOf(repo, ...flags) {
  const { stdout } = await repo.spx('report', '--format', 'junit', ...flags);
  const cases = elements(parseXml(stdout).root).flatMap(elements);
  const outcome = (testCase) =>
    elements(testCase).find(({ name }) => name !== 'system-out')?.name ?? 'passed';
  return Object.fromEntries(cases.map((testCase) => [testCase.attributes.name, outcome(testCase)]));
}

async function verdictsOf(repo, kind) {
  const { json } = await repo.spx('report', '--json');
  return Object.fromEntries(claimsOf(json)[kind].map(({ id, verdict }) => [id, verdict]));
}

describe('tests', () => {
  const at = (name) => `spx/10-top.capability/10-${name}.story`;
  const file = (name) => `${at(name)}/tests/${name}.test.js`;
  let repo;
  beforeAll(async () => {
    const names = ['fresh', 'outdated', 'failing', 'stale'];
    repo = await recordedRepo(Object.assign({}, ...names.map((name) => testOf(name, file(name)))));
    repo.edit('src/outdated.js', '1', '2');
    repo.edit('src/failing.js', '1', '2');
    repo.edit(file('stale'), 'is 1', 'is one');
    await repo.spx('test', at('failing'), at('stale'));
    repo.write({ [file('pending')]: nodeTest() });
  });

  test('only fresh evidence proves a node, and a parent is no better than its children', async () => {
    expect(await verdictsOf(repo, 'tests')).toEqual({
      'spx/10-top.capability': 'broken',
      [at('fresh')]: 'proven',
      [at('outdated')]: 'outdated',
      [at('failing')]: 'broken',
      [at('stale')]: 'outdated',
      [at('pending')]: 'open',
    });
    expect(await junitOf(repo)).toEqual({
      [file('fresh')]: 'passed',
      [file('outdated')]: 'skipped',
      [file('failing')]: 'failure',
      [at('stale')]: 'failure',
      [file('stale')]: 'passed',
      [at('pending')]: 'skipped',
    });
  });

  test('Markdown is the default, puts the worst first, and exits 0 whatever it shows', async () => {
    const { code, stdout } = await repo.spx('report');
    expect(code).toBe(0);
    expect(stdout).toContain('1 of 5 claims proven');
    expect(stdout).toContain('src/outdated.js changed');
    expect(stdout.match(/^\| \w+(?= \| spx)/gm).join(' ')).toBe(
      '| Broken | Outdated | Outdated | Open | Proven',
    );
  });

  test('in a fresh clone nothing is proven, in any format', async () => {
    const clone = createRepo();
    clone.git('pull', '--quiet', repo.dir, 'main');
    expect(new Set(Object.values(await junitOf(clone)))).toEqual(new Set(['skipped']));
    expect((await clone.spx('report', '--json')).json.summary).toMatchObject({ proven: 0, unverified: 4 });
    for (const format of ['md', 'html'])
      expect((await clone.spx('report', '--format', format)).stdout).toContain('0 of 4 claims proven');
    expect(clone.git('status', '--porcelain')).toBe('');
  });

  test('a file that may skip all its cases proves nothing', async () => {
    const skipped = { file: 'n/a.test.js', outcome: 'incomplete', cases: 0, skipped: 1, excused: true };
    const folder = createRepo({ 's.json': onlyShard([{ path: 'n', local: 'passing' }], [skipped]) });
    expect(await junitOf(folder, '--merge', 's.json')).toEqual({ 'n/a.test.js': 'skipped' });
  });
});

test('a feature is proven only by a receipt for the code as it is', async () => {
  const entry = (id, status, run) => ({ id, name: id, status, ...(run && { verify: { run } }) });
  const tests = [
    entry('old', 'pending', 'true'),
    entry('new', 'pending', 'true'),
    entry('bad', 'pending', 'false'),
    entry('said', 'passed'),
    entry('stuck', 'blocked'),
  ];
  const repo = createRepo({ 'tests.json': { tests } });
  await repo.spx('feature', 'verify', 'old');
  repo.write({ 'app.js': '' });
  await repo.spx('feature', 'verify', 'new', 'bad');
  expect((await repo.spx('report', '--out', 'junit.xml')).stdout).toBe(
    'Wrote junit.xml\n1 of 5 claims proven\n',
  );
  expect(repo.read('junit.xml')).toContain('<skipped message="Outdated: app.js');
  expect(await verdictsOf(repo, 'features')).toEqual({
    old: 'outdated',
    new: 'proven',
    bad: 'broken',
    said: 'unverified',
    stuck: 'open',
  });
  expect(await junitOf(repo)).toEqual({
    old: 'skipped',
    new: 'passed',
    bad: 'failure',
    said: 'skipped',
    stuck: 'skipped',
  });
});

describe('scenarios', () => {
  const suite = [
    { id: 'login', run: 'echo token=hunter2hunter2', expect: [{ regex: 'token=(\\w+)' }], save_as: 'token' },
    { id: 'use', run: 'echo "denied ${token}"', expect: [{ contains: 'welcome' }] },
    { id: 'ask', action: 'Say hello', expect: [{ contains: 'hi' }] },
  ];
  async function partlyRun() {
    const repo = createRepo({ [SUITE]: suite, 'app.js': '' });
    expect(await junitOf(repo)).toEqual({ login: 'skipped', use: 'skipped', ask: 'skipped' });
    for (const step of ['init', 'next', 'next']) await repo.spx('scenario', step);
    return repo;
  }

  test('an unfinished run is not green, secrets stay masked, and a pass expires', async () => {
    const repo = await partlyRun();
    expect(await junitOf(repo)).toEqual({ login: 'passed', use: 'failure', ask: 'error' });
    for (const format of ['html', 'junit', 'md', 'json']) {
      const { stdout } = await repo.spx('report', '--format', format);
      expect(stdout).toContain('denied ***');
      expect(stdout).not.toContain('hunter2');
    }

    repo.write({ 'app.js': 'edited' });
    expect((await repo.spx('report')).stdout).toContain(
      '| Outdated | login | outdated | app.js changed after it passed |',
    );
    repo.edit(SUITE, 'welcome', 'denied');
    expect((await repo.spx('report')).stdout).toContain('tests.yaml changed after the run began');
  });

  test('a deleted file outdates a pass, committed or not, unless it went before the run', async () => {
    const repo = createRepo({
      [SUITE]: suite.slice(0, 1),
      'src/a.js': 'a',
      'lib/b.js': 'b',
      'lib/c.js': 'c',
    });
    repo.commit();
    repo.remove('src');
    await repo.spx('scenario', 'run-all');
    expect(await verdictsOf(repo, 'scenarios')).toEqual({ login: 'proven' });
    repo.remove('lib/b.js');
    expect(await verdictsOf(repo, 'scenarios')).toEqual({ login: 'outdated' });
    repo.commit();
    expect(await verdictsOf(repo, 'scenarios')).toEqual({ login: 'outdated' });
  });

  test('a state file that cannot be read is reported, not taken for no run', async () => {
    const { json } = await createRepo({ '.claude/test-state.json': '{' }).spx('report', '--json');
    expect(json).toMatchObject({
      ok: false,
      scenarios: { problem: expect.stringContaining('cannot be parsed') },
    });
  });
});

describe('any text', () => {
  const failures = [{ name: HOSTILE, message: `\`\`\`\n${HOSTILE}\0` }];

  test('stays text in JUnit and Markdown', async () => {
    const shard = onlyShard(
      [{ path: 'n', local: 'regressed', reasons: [`${HOSTILE}\n# heading`] }],
      [{ file: 'n/<b>.test.js', outcome: 'failed', failures }],
    );
    const folder = createRepo({ 's.json': shard });
    expect(await junitOf(folder, '--merge', 's.json')).toEqual({ 'n/<b>.test.js': 'failure' });
    const { stdout } = await folder.spx('report', '--merge', 's.json', '--format', 'md');
    const [prose, code, rest] = stdout.split(/^````(?:text)?$/m);
    expect(code).toContain('<img src=x');
    expect(prose + rest).not.toMatch(/<|\[a\]\(b\)|^# heading|\u001b/m);
  });

  test('leaves the Markdown small enough for a job summary', async () => {
    const paths = Array.from({ length: 1000 }, (_, i) => `n${i}`);
    const long = '<'.repeat(4000);
    const shard = onlyShard(
      paths.map((path) => ({ path, local: 'regressed', reasons: [long] })),
      paths.map((path) => ({
        file: `${path}/a.js`,
        outcome: 'failed',
        failures: [{ name: 'a', message: long }],
      })),
    );
    const { stdout } = await createRepo({ 's.json': shard }).spx(
      'report',
      '--merge',
      's.json',
      '--format',
      'md',
    );
    expect(stdout).toContain('and 800 more');
    expect(Buffer.byteLength(stdout)).toBeLessThan(2 ** 20 / 3);
  });
});

test('scenarios that a filter kept out of the run are open, and fail nothing', async () => {
  const repo = createRepo({ [SUITE]: '[{id: a, run: ls}, {id: b, run: "false"}]' });
  await repo.spx('scenario', 'run-all', '--filter', 'a');
  expect((await repo.spx('report', '--json')).json).toMatchObject({
    ok: true,
    summary: { total: 2, proven: 1, open: 1 },
  });
});

test('the commands of docs/reports.md work in the example', async () => {
  const repo = createRepo();
  cpSync(`${CHECKOUT}/example`, repo.dir, { recursive: true });
  const blocks = fencedBlocks('docs/reports.md', 'sh');
  const { code, output } = await repo.sh(`set -e\n${blocks.join('')}`);
  expect(output).toContain('3 of 3 claims proven');
  expect(code).toBe(0);
});

test.each([
  [['--merge'], '--merge needs the files'],
  [['out.html'], 'Use --out FILE'],
  [['--merge', 'none.json'], 'none.json: does not exist'],
  [['--json', '--format', 'html'], 'both want stdout'],
  [['--out', '.'], 'is not a regular file'],
])('report %j is refused', async (words, message) => {
  const { code, stderr } = await createRepo().spx('report', ...words);
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});

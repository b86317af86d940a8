/** The documented commands, as typed, on a capability with a feature and two stories. */
import { cpSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openRepo, scratchFolder } from '../support/repo';
import { byPath, nodeTest, ran, repoWith } from '../support/runners';

const CAPABILITY = 'spx/21-auth.capability';
const FEATURE = `${CAPABILITY}/22-login.feature`;
const PARSE = `${FEATURE}/10-parse.story`;
const TOKEN = `${FEATURE}/22-validate-token.story`;
const PARSE_TEST = `${PARSE}/tests/parse.unit.test.js`;
const LOGIN_TEST = `${FEATURE}/tests/login.integration.test.js`;
const TOKEN_TEST = `${TOKEN}/tests/token.test.js`;
const FILES = {
  'parse.js': 'export const works = true;',
  [PARSE_TEST]: nodeTest("assert.ok((await import('../../../../../parse.js')).works);"),
  [`${PARSE}/tests/helper.js`]: 'throw new Error("a helper is not a test");',
  [LOGIN_TEST]: nodeTest(1),
  [TOKEN_TEST]: nodeTest(3),
};
const BROKEN = { 'parse.js': 'export const works = false;' };
const recordOf = (node) => `${node}/test-record.yaml`;

let template;
beforeAll(async () => {
  template = repoWith('node', FILES);
  expect(
    (await template.sh(`spx record ${CAPABILITY}/ --tree && git add . && git commit -m "feat: implement X"`))
      .code,
  ).toBe(0);
});

function recordedRepo() {
  const repo = openRepo(scratchFolder());
  cpSync(template.dir, repo.dir, { recursive: true });
  return repo;
}

test('test runs a node, a subtree or all, and changes nothing that git sees', async () => {
  const repo = repoWith('node', FILES);
  repo.commit();
  expect(ran(await repo.sh(`spx test ${FEATURE}/ --json`))).toEqual([LOGIN_TEST]);
  expect(ran(await repo.sh(`spx test ${CAPABILITY}/ --tree --json`))).toEqual([
    LOGIN_TEST,
    PARSE_TEST,
    TOKEN_TEST,
  ]);
  expect((await repo.sh('spx test --all')).stdout).toContain('3 test files: 3 passed');
  expect(byPath(await repo.sh('spx status --all --json'), 'local')).toEqual({
    [CAPABILITY]: 'unknown',
    [FEATURE]: 'pending',
    [PARSE]: 'pending',
    [TOKEN]: 'pending',
  });
  expect(await repo.sh('spx check --all')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing is recorded'),
  });
  expect(await repo.sh(`spx test ${CAPABILITY}`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No tests ran'),
  });
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a record has the documented form, with ids that git agrees with', async () => {
  const id = (file) => template.git('hash-object', file).trim();
  expect(template.read(recordOf(FEATURE)).replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/, 'TIME')).toBe(`tests:
  - file: login.integration.test.js
    passed_at: TIME
    blob: "${id(LOGIN_TEST)}"
    cases: 1
descendants:
  - path: 10-parse.story/
    record_blob: "${id(recordOf(PARSE))}"
  - path: 22-validate-token.story/
    record_blob: "${id(recordOf(TOKEN))}"
`);
  const repo = recordedRepo();
  expect(new Set(Object.values(byPath(await repo.sh('spx status --all --json'))))).toEqual(
    new Set(['recorded']),
  );
  expect(new Set(Object.values(byPath(await repo.sh('spx check --all --json'))))).toEqual(
    new Set(['passing']),
  );
  expect((await repo.sh('spx record --all')).stdout).toContain('nothing changed');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a failing recorded test regresses its node and all above, and the output shows the assertion', async () => {
  const repo = recordedRepo();
  repo.write(BROKEN);
  const check = await repo.spx('check', '--json');
  expect(check.code).toBe(1);
  expect(byPath(check)).toEqual({
    [CAPABILITY]: 'regressed',
    [FEATURE]: 'regressed',
    [PARSE]: 'regressed',
    [TOKEN]: 'passing',
  });
  expect((await repo.spx('check', FEATURE)).stdout).toMatch(/AssertionError[^]*parse\.unit\.test\.js:3/);
  const refused = await repo.spx('record', FEATURE);
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining(`${PARSE} is regressed`) });
});

test('recording goes bottom-up: a changed child makes its ancestors stale until each is recorded', async () => {
  const repo = recordedRepo();
  repo.write({ [TOKEN_TEST]: nodeTest(4) });
  expect(await repo.spx('record', CAPABILITY)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${TOKEN} is stale`),
  });
  expect((await repo.spx('record', '.', { cwd: TOKEN })).code).toBe(0);
  const check = await repo.spx('check', '--changed', '--json');
  expect(check.code).toBe(1);
  expect(byPath(check)).toEqual({
    [CAPABILITY]: 'stale',
    [FEATURE]: 'stale',
    [PARSE]: 'passing',
    [TOKEN]: 'passing',
  });
  expect((await repo.spx('record', CAPABILITY)).code).toBe(1);
  expect(
    (await repo.sh(`spx record ${FEATURE} && spx record ${CAPABILITY} && spx check --changed`)).code,
  ).toBe(0);
});

test('with --tree, one failure leaves its node and ancestors alone, and other branches are recorded', async () => {
  const repo = repoWith('node', { ...FILES, ...BROKEN });
  const run = await repo.spx('record', CAPABILITY, '--tree', '--json');
  expect(run).toMatchObject({ code: 1, json: { written: [TOKEN] } });
  expect([PARSE, FEATURE, CAPABILITY].filter((node) => repo.exists(recordOf(node)))).toEqual([]);

  expect((await repo.spx('record', '--allow-pending')).code).toBe(0);
  const check = await repo.spx('check', '--json');
  expect(check.code).toBe(0);
  expect(ran(check)).toEqual([LOGIN_TEST, TOKEN_TEST]);
  expect(byPath(check, 'local')).toMatchObject({ [CAPABILITY]: 'passing', [PARSE]: 'pending' });
});

test('--allow-pending does not excuse a recorded test', async () => {
  const repo = recordedRepo();
  repo.write(BROKEN);
  expect((await repo.spx('record', '--allow-pending')).code).toBe(1);
});

test.each([
  [
    'a case',
    (repo) => repo.write({ [TOKEN_TEST]: nodeTest(2) }),
    'regressed',
    'passes 2 of 3 recorded cases',
  ],
  [
    'a skipped case',
    (repo) => repo.edit(TOKEN_TEST, "test('case 1'", "test.skip('case 1'"),
    'regressed',
    '(1 skipped)',
  ],
  ['a file', (repo) => repo.remove(TOKEN_TEST), 'regressed', 'token.test.js is gone'],
  ['a child', (repo) => repo.remove(TOKEN), 'stale', '22-validate-token.story vanished'],
])('dropping %s fails check, and takes --prune to record', async (_, drop, state, reason) => {
  const repo = recordedRepo();
  drop(repo);
  expect(byPath(await repo.spx('check', '--changed', '--json'))[CAPABILITY]).toBe(state);
  expect(await repo.spx('record', '--changed')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(reason),
  });
  expect(repo.git('diff', '--name-only', '--diff-filter=M', '*.yaml')).toBe('');
  expect((await repo.sh('spx record --changed --prune && spx check --changed')).code).toBe(0);
});

test('a renumbered node needs no --prune', async () => {
  const repo = recordedRepo();
  repo.git('mv', TOKEN, `${FEATURE}/10.5-validate-token.story`);
  expect((await repo.spx('record', '--changed')).code).toBe(0);
});

test('config can allow a file to skip cases, and not to lose them', async () => {
  const platformTest = (cases) =>
    nodeTest(cases).replaceAll(/test\('case \d'/g, '$&, { skip: !!process.env.OTHER_OS }') +
    "test('all', () => {});";
  const repo = repoWith('node', {
    [TOKEN_TEST]: platformTest(2),
    [PARSE_TEST]: platformTest(1).replace("test('all', () => {});", ''),
  });
  const otherOs = { env: { OTHER_OS: '1' } };
  await repo.spx('record');
  repo.commit();
  expect((await repo.spx('check', otherOs)).code).toBe(1);
  repo.write({ 'spx.config.yaml': 'tests:\n  allow_skips: [token.test.js, parse.unit.test.js]' });
  expect((await repo.sh('spx check && spx record && git diff --exit-code', otherOs)).code).toBe(0);
  repo.write({ [TOKEN_TEST]: platformTest(1) });
  expect(byPath(await repo.spx('check', '--json', otherOs))[TOKEN]).toBe('regressed');
});

test('passed_at moves only with --refresh or a change', async () => {
  const repo = recordedRepo();
  const dated = repo.read(recordOf(TOKEN)).replace(/passed_at: .*/, 'passed_at: 2026-01-28T14:15:00Z');
  repo.write({ [recordOf(TOKEN)]: dated });
  await repo.spx('record', TOKEN, '--changed');
  expect(repo.read(recordOf(TOKEN))).toBe(dated);
  await repo.spx('record', TOKEN, '--changed', '--refresh');
  expect(repo.read(recordOf(TOKEN))).not.toContain('2026-01-28');
});

test('a CRLF checkout has the same states, and recording there changes no byte', async () => {
  const clone = openRepo(scratchFolder());
  template.git('clone', '--quiet', '--config', 'core.autocrlf=true', '.', clone.dir);
  const before = clone.read(recordOf(FEATURE));
  expect(before).toContain('\r\n');
  expect(byPath(await clone.spx('status', '--json'))[CAPABILITY]).toBe('recorded');
  expect((await clone.spx('record', '--json')).json.written).toEqual([]);
  expect(clone.read(recordOf(FEATURE))).toBe(before);
});

test('a record with only the documented fields and short ids is valid', async () => {
  const repo = repoWith('node', {
    [PARSE_TEST]: nodeTest(1),
    [recordOf(PARSE)]:
      '\uFEFF# by hand\ntests:\n- {file: parse.unit.test.js, passed_at: 2026-01-28T14:15:00Z}\n',
  });
  const id = repo.git('hash-object', recordOf(PARSE)).slice(0, 7);
  repo.write({ [recordOf(FEATURE)]: `descendants:\n  - path: 10-parse.story/\n    record_blob: ${id}\n` });
  expect(byPath(await repo.spx('check', FEATURE, '--json'))).toEqual({
    [FEATURE]: 'passing',
    [PARSE]: 'passing',
  });
});

test('parallel records of one tree all succeed, and leave it recorded', async () => {
  const repo = repoWith('node', FILES);
  await repo.spx('test');
  const runs = await Promise.all(
    Array.from({ length: 6 }, () => repo.spx('record', '--changed', '--refresh')),
  );
  expect(runs.map((run) => run.code)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(byPath(await repo.spx('status', '--json'))[CAPABILITY]).toBe('recorded');
});

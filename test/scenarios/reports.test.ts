import { parseXml } from '@rgrove/parse-xml';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { junitDocument } from '../../src/report/junit';
import { codeBlock, table } from '../../src/report/markdown';
import { initScenarios, lintScenarios, skipScenario, validateScenario } from '../../src/scenarios';
import { isSecret } from '../../src/scenarios/judge/secrets';
import { SEED, SUITE, suiteRepo, verdictOf } from './support';

const elements = (parent) => parent.children.filter(({ type }) => type === 'element');

describe('reports', () => {
  test('give each outcome in every format, with secrets masked and text left as text', async () => {
    const repo = suiteRepo([
      { id: 'early', action: 'x', expect: 'hunter' },
      { id: 'login', action: 'x', expect: { regex: 'key (\\S+)' }, save_as: 'api_key', category: 'auth' },
      { id: 'a|<b>', action: 'x', expect: { not_contains: '${api_key}' } },
      { id: 'skipped', action: 'x' },
      { id: 'never', action: 'x' },
    ]);
    await initScenarios(repo.project);
    for (const response of ['hunter"2', 'key hunter"2', '```\n\x1b[31m]]> hunter"2 {"k": "hunter\\"2"}\0']) {
      await validateScenario(repo.project, { response });
    }
    await skipScenario(repo.project, { reason: 'no time' });
    const markdown = (await repo.scenario('report')).stdout;
    const json = await repo.scenario('report', '--format', 'json');
    await repo.scenario('report', '--format', 'junit', '--out', 'out/junit.xml');

    for (const text of [markdown, json.stdout, repo.read('out/junit.xml')])
      expect(text).not.toContain('hunter');
    expect(markdown).toContain('| a\\|&lt;b&gt; | failed |');
    expect(markdown).toContain('| api_key | \\*\\*\\* |');
    expect(json.json).toMatchObject({ ok: false, summary: { passed: 2, failed: 1, skipped: 1, pending: 1 } });
    const [suite] = elements(parseXml(repo.read('out/junit.xml')).root);
    expect(suite.attributes).toMatchObject({
      name: SUITE,
      tests: '5',
      failures: '1',
      skipped: '1',
      errors: '1',
    });
    expect(
      elements(suite).map((testCase) => `${testCase.attributes.name} ${elements(testCase)[0].name}`),
    ).toEqual(['early system-out', 'login system-out', 'a|<b> failure', 'skipped skipped', 'never error']);
  });

  test('know a secret by its name or its look', () => {
    for (const name of ['api_key', 'accessToken', 'DB_PASSWORD', 'session-id'])
      expect(isSecret(name, 'x')).toBe(true);
    for (const name of ['author', 'keyword', 'passed_count', 'entity_id'])
      expect(isSecret(name, 'x')).toBe(false);
    expect(isSecret('url', 'postgres://me:word@db.invalid/x')).toBe(true);
  });

  const anyText = fc.string({
    unit: fc.oneof(
      fc.constantFrom(...'`|\\\n\r<>&"\0\x1b\ud800'.split('')),
      fc.string({ unit: 'binary', maxLength: 1 }),
    ),
  });

  test('stay well-formed whatever the text', () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const cases = [{ name: text, classname: text, outcome: 'failure', message: text, output: text }];
        expect(parseXml(junitDocument(text, [{ name: text, cases }])).root.attributes.failures).toBe('1');
        expect(
          table(['a'], [[text]])
            .split('\n')[2]
            .replace(/\\./g, ''),
        ).toMatch(/^\| [^|<`]* \|$/);
        const [opening, ...rest] = codeBlock(text).split('\n');
        expect(rest.filter((line) => line.includes(opening.replace('text', '')))).toHaveLength(1);
      }),
      SEED,
    );
  });
});

describe('lint', () => {
  test.each([
    [{ action: 'Say hi' }, 'error no-expectations'],
    [{ run: 'true' }, 'warning no-expectations'],
    [{ action: 'Run the setup', expect: ['setup', { not_contains: 'error' }] }, 'error met-by-echo'],
    [{ action: 'Delete it', expect: { regex: '(?i)(delete|removed)' } }, 'error met-by-echo'],
    [{ action: 'Get ${id}', expect: '${id}', depends_on: 'saver' }, 'error met-by-echo'],
    [{ action: 'x', expect: { exit_code: 0 } }, 'error cannot-pass'],
    [{ run: 'x', expect: { tool_called: 'x' } }, 'error cannot-pass'],
    [{ run: 'x', expect: ['no error', { not_contains: 'error' }] }, 'error cannot-pass'],
    [{ action: 'x', expect: { regex: '\\d+' }, save_as: 'n' }, 'warning saves-nothing'],
    [{ action: 'x', expect: { regex: ['(a|b)', '(\\d+)'] }, save_as: 'n' }, 'warning saves-which'],
    [{ action: 'Get ${id}', expect: { regex: '\\d' } }, 'warning undeclared-prerequisite'],
    [{ action: 'Call add', expect: ['add', { tool_called: 'add' }] }, ''],
    [{ action: 'What is 6 x 7?', expect: '42' }, ''],
    [{ run: 'echo hi', expect: 'hi' }, ''],
  ])('%j: %s', async (written, expected) => {
    const saver = { id: 'saver', action: 'x', expect: { regex: '(\\d+)' }, save_as: 'id' };
    const { findings } = await lintScenarios(suiteRepo([saver, { id: 'it', ...written }]).project);
    expect(findings.map(({ severity, rule }) => `${severity} ${rule}`).join()).toBe(expected);
  });

  test('names the line, and exits 1 for an error', async () => {
    const repo = suiteRepo(
      '- {id: a, action: Add 1 and 1, expect: "2"}\n- {id: b, action: Say hi, expect: hi}\n',
    );
    expect(await repo.scenario('lint')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`${SUITE}:2: error: b passes if`),
    });
  });
});

test('a failure shows the colour codes that kept a text from matching', () => {
  const { failures } = verdictOf({ expect: { contains: 'all ok' } }, 'all \x1b[32mok');
  expect(failures).toEqual(['expected to contain "all ok", got "all \\x1b[32mok"']);
});

test('lint finds an empty text, which every response has', async () => {
  const repo = suiteRepo([{ id: 'a', run: 'true', expect: { contains: '' } }]);
  expect((await repo.scenario('lint', '--json')).json).toMatchObject({ ok: false, findings: [{ id: 'a' }] });
});

test('a saved report outdates no feature, and never replaces what is not a file', async () => {
  const list = [{ id: 'F', name: 'F', status: 'pending', verify: { scenario: 'a' } }];
  const repo = suiteRepo([{ id: 'a', run: 'true' }], { 'tests.json': list });
  await repo.spx('feature', 'verify', 'F');
  await repo.scenario('init');
  await repo.scenario('report', '--out', 'results.md');
  expect((await repo.spx('feature', 'list', '--json')).json.features[0].evidence).toBe('fresh');
  expect((await repo.scenario('report', '--out', 'tests')).output).toContain('is not a regular file');
});

test('spx status says when the suite is newer than its results', async () => {
  const repo = suiteRepo([{ id: 'a', run: 'echo one', expect: 'one' }]);
  await repo.scenario('run-all');
  expect((await repo.spx('status')).stdout).toMatch(/1 passed \(.*completed\)$/m);
  repo.edit(repo.state().test_file, 'echo one', 'echo two');
  expect((await repo.spx('status')).stdout).toContain('The suite was edited since');
});

test('a secret that is saved in the middle of a run is masked in the results after it', async () => {
  const repo = suiteRepo([
    { id: 'a', run: 'echo first' },
    { id: 'b', run: 'echo hunter22', expect: { regex: '(\\w+)' }, save_as: 'password' },
    { id: 'c', run: 'echo "got $password"', expect: 'other' },
  ]);
  const { stdout } = await repo.scenario('run-all');
  expect(stdout).toContain('got ***');
  expect(stdout + JSON.stringify(repo.state().tests)).not.toContain('hunter22');
});

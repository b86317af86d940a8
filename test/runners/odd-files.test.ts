/** Each way in which a runner looks green when it is not, against the real runner, beside files that are fine. */
import { beforeAll, describe, expect, test } from 'vitest';
import { header, repoWith } from '../support/runners';

const JAVASCRIPT = {
  good: "test('a', () => {}); test('b', () => {});",
  'some-skipped': "test('a', () => {}); test.skip('b', () => {});",
  failing: "test('a', () => {}); test('b', () => assert.strictEqual(1 + 1, 3));",
  'zero-tests': '',
  'empty-suite': "describe('nothing', () => {});",
  'all-skipped': "test.skip('a', () => {}); test.todo('b');",
  only: "test.only('a', () => {}); test('b', () => assert.fail('hidden by .only'));",
  'import-error': "throw new Error('cannot load'); test('a', () => {});",
  'early-exit':
    "test('a', () => {}); test('b', () => process.exit(0)); test('c', () => assert.fail('never seen'));",
  rejection:
    "test('a', async () => { Promise.reject(new Error('unhandled')); await new Promise((go) => setTimeout(go, 50)); });",
  killed: "test('a', () => {}); test('b', () => process.kill(process.pid, 'SIGKILL'));",
  'z-good': "test('a', () => {});",
};
const LATE_REJECTION = "test('a', () => { setTimeout(() => Promise.reject(new Error('late')), 30); });";

const PYTHON = {
  good: 'def test_a(): pass\ndef test_b(): pass',
  'some-skipped': 'def test_a(): pass\n@pytest.mark.skip\ndef test_b(): pass',
  failing: 'def test_a(): pass\ndef test_b(): assert 1 + 1 == 3',
  'zero-tests': '',
  'all-skipped': '@pytest.mark.skip\ndef test_a(): pass',
  'module-skipped': 'pytest.importorskip("no_such_module")\ndef test_a(): pass',
  'import-error': 'import no_such_module\ndef test_a(): pass',
  'sys-exit': 'def test_a(): pass\ndef test_b(): sys.exit(0)',
  'os-exit': 'def test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): assert False',
  'pytest-exit':
    'def test_a(): pass\ndef test_b(): pytest.exit("done", returncode=0)\ndef test_c(): assert False',
  'thread-error': 'def test_a():\n  t = threading.Thread(target=lambda: 1 / 0)\n  t.start()\n  t.join()',
  'task-error':
    'async def fail(): 1 / 0\nasync def main():\n  asyncio.create_task(fail())\n  await asyncio.sleep(0.01)\ndef test_a(): asyncio.run(main())',
  'teardown-error': '@pytest.fixture\ndef f():\n  yield\n  1 / 0\ndef test_a(f): pass',
  'z-good': 'def test_a(): pass',
};

const PASSING = ['good', 'some-skipped', 'z-good'];

describe.each(['vitest', 'vitest3', 'vitest5', 'jest', 'node', 'pytest'])('%s', (runner) => {
  const cases = runner === 'pytest' ? PYTHON : JAVASCRIPT;
  const nodeOf = (name) => `spx/${Object.keys(cases).indexOf(name)}-${name}.story`;
  const fileOf = (name) => `${nodeOf(name)}/tests/${runner === 'pytest' ? 'test_it.py' : 'it.test.js'}`;
  const start = runner === 'pytest' ? 'import asyncio, os, sys, threading, pytest\n' : header(runner);
  let repo;
  let run;

  beforeAll(async () => {
    repo = repoWith(
      runner,
      Object.fromEntries(Object.entries(cases).map(([name, code]) => [fileOf(name), start + code])),
    );
    run = await repo.spx('record', '--all', '--json');
  });

  test.each(Object.keys(cases))('%s', (name) => {
    const { outcome } = run.json.tests.find(({ file }) => file === fileOf(name));
    expect(outcome === 'passed').toBe(PASSING.includes(name));
    expect(repo.exists(`${nodeOf(name)}/test-record.yaml`)).toBe(PASSING.includes(name));
  });

  test('the outcomes tell a failure from a file that proved nothing', () => {
    const resultOf = (name) => run.json.tests.find(({ file }) => file === fileOf(name));
    expect(run.code).toBe(1);
    expect(resultOf('good')).toMatchObject({ cases: 2, skipped: 0 });
    expect(resultOf('some-skipped')).toMatchObject({ cases: 1, skipped: 1 });
    expect(resultOf('zero-tests')).toMatchObject({ outcome: 'incomplete', reason: 'it has no tests' });
    expect(resultOf('all-skipped')).toMatchObject({
      outcome: 'incomplete',
      reason: 'every case was skipped',
    });
    expect(resultOf('import-error').outcome).toBe('failed');
    expect(resultOf('failing').failures[0].message).toMatch(/2.*3|3.*2/s);
  });

  test('git sees only the records', () => {
    const untracked = repo.git('ls-files', '--others', '--exclude-standard').trim().split('\n');
    expect(
      untracked.filter(
        (file) => !/(it\.test\.js|test_it\.py|test-record\.yaml|package\.json|\.gitignore)$/.test(file),
      ),
    ).toEqual([]);
  });
});

// vitest ends its worker before such a timer fires, so nothing can see the rejection there.
test.each(['jest', 'node'])('%s: a rejection after the last test is no pass', async (runner) => {
  const repo = repoWith(runner, { 'spx/1-a.story/tests/a.test.js': header(runner) + LATE_REJECTION });
  const run = await repo.spx('record', '--json');
  expect(run.json.tests[0].outcome).toBe('failed');
  expect(repo.exists('spx/1-a.story/test-record.yaml')).toBe(false);
});

test('vitest: a rejection that is still pending at the last test is reported by vitest, and fails its file only', async () => {
  const repo = repoWith('vitest', {
    'spx/1-a.story/tests/a.test.js': `${header('vitest')}test('a', () => { Promise.reject(new Error('late')); });`,
    'spx/2-b.story/tests/a.test.js': `${header('vitest')}test('a', () => {});`,
  });
  const run = await repo.spx('record', '--json');
  expect(run.json.tests.map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
});

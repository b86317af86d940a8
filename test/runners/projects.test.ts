/** Runners are found per file, and use the project's own install and config. */
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { cleanEnv } from '../support/repo';
import { byFile, byPath, header, nodeTest, ran, repoWith } from '../support/runners';

const passing = (runner) =>
  runner === 'pytest' ? 'def test_it(): pass' : `${header(runner)}test('it', () => {});`;
const failing = (runner) =>
  runner === 'pytest' ? 'def test_it(): assert False' : `${header(runner)}test('it', () => assert.fail());`;

describe.each(['vitest', 'jest', 'node', 'pytest'])('%s', (runner) => {
  test('runs exactly the files asked for, with spaces, brackets, quotes and accents in their paths', async () => {
    const name = (stem) => (runner === 'pytest' ? `test_${stem}.py` : `${stem}.test.js`);
    const node = "spx/1-café [id] (it's) $x.story";
    const wanted = [`${node}/tests/${name('a')}`, `${node}/tests/[slug]/${name('é b')}`];
    const repo = repoWith(runner, {
      ...Object.fromEntries(wanted.map((file) => [file, passing(runner)])),
      [`${node}/2-inner.story/tests/${name('a')}`]: failing(runner),
      [`spx/2-other.story/tests/${name('data')}`]: failing(runner),
    });
    const run = await repo.spx('test', node, '--json');
    expect(byFile(run), run.stdout).toEqual(Object.fromEntries(wanted.map((file) => [file, 'passed'])));
    await repo.spx('record', '--changed', '--allow-pending');
    expect(byPath(await repo.spx('status', node, '--json'), 'local')[node]).toBe('recorded');
  });

  test('spx init adopts an ordinary repository as its runner sees it', async () => {
    const [unit, odd, ignored] =
      runner === 'pytest'
        ? ['src/cart/test_total.py', 'src/checks/check_api.py', 'old/test_gone.py']
        : [
            'src/cart/total.test.js',
            runner === 'node' ? 'test/api.js' : 'src/checks/api.check.js',
            'old/gone_test.go',
          ];
    const config = {
      vitest: {
        'vitest.config.js': "export default { test: { include: ['src/**/*.{test,check}.js'] } };",
        'old/x.test.js': failing(runner),
      },
      jest: {
        'jest.config.js': "module.exports = { testMatch: ['**/src/**/*.(test|check).js'] };",
        'old/x.test.js': failing(runner),
      },
      pytest: { 'pytest.ini': '[pytest]\ntestpaths = src\npython_files = test_*.py check_*.py' },
    }[runner];
    const repo = repoWith(runner, {
      [unit]: passing(runner),
      [odd]: passing(runner),
      [ignored]: failing(runner),
      ...config,
    });
    expect((await repo.spx('init')).stdout).toContain('Excluded /old');
    const run = await repo.spx('record', '--all', '--json');
    expect(run.code, run.stdout).toBe(0);
    expect(new Set(ran(run))).toEqual(new Set([unit, odd]));
    expect(repo.read('src/cart/test-record.yaml')).toContain(`file: ${unit.split('/').at(-1)}`);
    expect((await repo.spx('init', '--json')).json.changed).toEqual([]);
  });
});

test('vitest starts once for all nodes, beside node:test, and writes no snapshot', async () => {
  const repo = repoWith('vitest', {
    'vitest.config.js':
      "import fs from 'node:fs';\nfs.appendFileSync('starts', '.');\nexport default { test: { exclude: ['**/left-out*'] } };",
    'spx/1-a.story/tests/a.test.ts': passing('vitest'),
    'spx/2-b.story/tests/a.test.ts':
      "import { expect, test } from 'vitest';\ntest('it', () => expect(1).toMatchSnapshot());",
    'spx/3-c.story/tests/left-out.test.ts': passing('vitest'),
    'spx/4-d.story/tests/a.test.js': nodeTest(1),
  });
  const run = await repo.spx('test', '--json');
  expect(Object.values(byFile(run))).toEqual(['passed', 'failed', 'incomplete', 'passed']);
  expect(run.json.tests[2].reason).toContain("vitest's config does not include it");
  expect(repo.read('starts')).toBe('.');
  expect(repo.exists('spx/2-b.story/tests/__snapshots__')).toBe(false);
});

test.each([
  ['a config that throws', { 'vitest.config.js': "throw new Error('bad config');" }],
  [
    'a global teardown that throws',
    {
      'vitest.config.js': "export default { test: { globalSetup: 'g.js' } };",
      'g.js': "export function teardown() { throw new Error('bad teardown'); }",
    },
  ],
])('vitest with %s passes nothing, and shows why', async (_, files) => {
  const run = await repoWith('vitest', { 'spx/1-a.story/tests/a.test.ts': passing('vitest'), ...files }).spx(
    'test',
  );
  expect(run).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/incomplete[^]*bad (config|teardown)/),
  });
});

test('pytest takes dotted names, and gives each node its own modules of the same name', async () => {
  const node = (name, extra) => ({
    [`spx/${name}.story/tests/helpers.py`]: `NAME = '${name}'`,
    [`spx/${name}.story/tests/test_api.py`]: `${extra ? 'from . ' : ''}import helpers\ndef test_it(): assert helpers.NAME == '${name}'`,
    [`spx/${name}.story/tests/test_login.unit.py`]: `def test_it():\n  ${extra ? 'from . ' : ''}import helpers\n  assert helpers.NAME == '${name}'`,
    ...(extra && { [`spx/${name}.story/tests/__init__.py`]: '' }),
  });
  const repo = repoWith('pytest', {
    ...node('1-a'),
    ...node('2-b'),
    ...node('3-c', true),
    ...node('4-d', true),
  });
  const run = await repo.spx('record');
  expect(run.stdout).toContain('8 test files: 8 passed');
  repo.write({ 'spx/2-b.story/tests/helpers.py': "NAME = 'bad'" });
  const check = await repo.spx('check', '--changed');
  expect(check.stdout).toContain('2 failed, 6 passed');
  expect(check.stdout).toContain("assert 'bad' == '2-b'");
});

test('pytest does not trust a compiled file whose source kept its size and time', async () => {
  const repo = repoWith('pytest', {
    'lib.py': 'VALUE = 1',
    'spx/1-a.story/tests/test_a.py': 'import lib\ndef test_it(): assert lib.VALUE == 1',
  });
  await repo.sh(
    "touch -t 202001010000 lib.py && python3 -c 'import lib' && printf 'VALUE = 2' > lib.py && touch -t 202001010000 lib.py",
  );
  expect(repo.exists('__pycache__')).toBe(true);
  expect((await repo.spx('test')).code).toBe(1);
});

test("pytest runs in the project's virtualenv, and says so if that has no pytest", async () => {
  const repo = repoWith('pytest', {
    'spx/1-a.story/tests/test_a.py': "import sys\ndef test_it(): assert sys.prefix.endswith('.venv')",
  });
  const python = (...args) =>
    execFileSync('python3', args, { cwd: repo.dir, env: cleanEnv(), encoding: 'utf8' }).trim();
  python('-m', 'venv', '--without-pip', '.venv');
  expect(await repo.spx('test')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/needs pytest, which .*\.venv.* does not have/),
  });
  const version = python('-c', 'import sys; print("%d.%d" % sys.version_info[:2])');
  repo.write({
    [`.venv/lib/python${version}/site-packages/outer.pth`]: python(
      '-c',
      'import pytest; print(pytest.__path__[0] + "/..")',
    ),
  });
  expect((await repo.spx('test')).code).toBe(0);
});

describe('the command runner', () => {
  test('judges a plain script by its exit code, and never lets the shell read a file name', async () => {
    const odd = 'spx/1-a.story/tests/$(touch hacked) "x".test.sh';
    const repo = repoWith('node', {
      'spx.config.yaml': 'runners:\n  - files: "*.test.sh"\n    command: sh {file}\n    inputs: data/**',
      'data/value': 'good',
      [odd]: 'grep -q good data/value',
      'spx/2-b.story/tests/b.test.sh': 'echo expected 1, got 2; exit 3',
    });
    const run = await repo.spx('record');
    expect(run.stdout).toMatch(/The command exited with 3\s+expected 1, got 2/);
    expect(repo.exists('hacked')).toBe(false);
    expect(ran(await repo.spx('check', '--changed', '--json'))).toEqual([]);
    repo.write({ 'data/value': 'bad' });
    expect(byFile(await repo.spx('check', '--changed', '--json'))).toEqual({ [odd]: 'failed' });
  });

  test("reads mocha's JUnit report file by file", async () => {
    const suite = (body) => `describe('cart', () => { ${body} });`;
    const repo = repoWith('mocha', {
      'spx.config.yaml':
        'runners:\n  - files: "*.spec.js"\n    command: mocha --reporter xunit --reporter-option output={junit} {files}',
      'spx/1-a.story/tests/a.spec.js': suite("it('a', () => {}); it('b', () => {}); it.skip('c');"),
      'spx/2-b.story/tests/a.spec.js': suite("it('a', () => { throw new Error('wrong total'); });"),
      'spx/3-c.story/tests/a.spec.js': suite("it.skip('a');"),
      'spx/4-d.story/tests/a.spec.js': '',
    });
    expect((await repo.spx('test', '--json')).json.tests).toMatchObject([
      { outcome: 'passed', cases: 2, skipped: 1 },
      { outcome: 'failed', failures: [{ message: expect.stringContaining('wrong total') }] },
      { outcome: 'incomplete' },
      { outcome: 'incomplete' },
    ]);
  });

  const GOOD = '<testsuite><testcase name="a" file="spx/1-a.story/tests/a.test.sh"/></testsuite>';
  test.each([
    ['is left from an earlier run', 'true'],
    ['is cut short', 'head -c 40 good.xml > out.xml'],
    ['names another file', "sed 's/a.test/b.test/' good.xml > out.xml"],
    ['disagrees with the exit code', 'cp good.xml out.xml; exit 1'],
  ])('a report that %s is no pass', async (_, script) => {
    const repo = repoWith('node', {
      'spx.config.yaml': 'runners:\n  - {files: "*.test.sh", command: sh, junit: out.xml}',
      'good.xml': GOOD,
      'out.xml': GOOD,
      'spx/1-a.story/tests/a.test.sh': script,
    });
    expect((await repo.spx('test', '--json')).json.tests[0].outcome).toBe('incomplete');
  });
});

test.each([
  [
    'vitest',
    'cross-env SHOP=on vitest run --globals --coverage',
    "test('it', () => expect(process.env.SHOP).toBe('on'));",
  ],
  [
    'jest',
    `SHOP=on jest --coverage --globals '{"SHOP":"on"}' src`,
    "test('it', () => expect(process.env.SHOP).toBe(SHOP));",
  ],
  ['node', 'SHOP=on node --expose-gc --test', nodeTest("gc(); assert.equal(process.env.SHOP, 'on');")],
])("%s gets the variables and options of the package's test script", async (runner, unit, source) => {
  const scripts = { test: 'npm run lint && npm run unit', lint: 'false', unit };
  const manifest = { type: runner === 'jest' ? 'commonjs' : 'module', scripts };
  const run = await repoWith(runner, {
    'package.json': manifest,
    'spx/1-a.story/tests/a.test.js': source,
  }).spx('test');
  expect(run.code, run.output).toBe(0);
});

test("an app's vite config does not take over from the config that the test script uses", async () => {
  const repo = repoWith('vitest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'package.json': { type: 'module', scripts: { test: 'vitest' } },
    'vitest.config.js': "export default { test: { setupFiles: 'setup.js' } };",
    'setup.js': "throw new Error('the set-up ran');",
    'app/vite.config.js': 'export default {};',
    'app/a.test.js': passing('vitest'),
  });
  expect((await repo.spx('test')).stdout).toContain('the set-up ran');
});

test('node:test: a case that skips itself and then fails has failed, and a mocked fs does no harm', async () => {
  const repo = repoWith('node', {
    'spx/1-a.story/tests/a.test.js': `${nodeTest(1)}test('b', (t) => { t.skip(); assert.fail(); });`,
    'spx/1-a.story/tests/b.test.js': `${nodeTest(1)}import fs from 'node:fs';\nfs.writeFileSync = fs.openSync = () => {};`,
  });
  expect(Object.values(byFile(await repo.spx('record', '--json')))).toEqual(['failed', 'passed']);
});

test("pytest: a shared fixture's failed teardown fails its users, and neither mocks nor spawned processes are disturbed", async () => {
  const repo = repoWith('pytest', {
    'conftest.py': "import pytest\n@pytest.fixture(scope='session')\ndef database():\n  yield\n  1 / 0",
    'spx/1-a.story/tests/test_a.py': 'def test_it(database): pass',
    'spx/2-b.story/tests/test_b.py': `import multiprocessing, os.path, unittest.mock
def test_mock():
  with unittest.mock.patch('os.path.abspath') as mocked:
    os.path.exists('x')
    mocked.assert_not_called()
def test_spawn():
  with multiprocessing.get_context('spawn').Pool(1) as pool: assert pool.apply_async(abs, [-1]).get(60) == 1`,
  });
  expect(Object.values(byFile(await repo.spx('test', '--json')))).toEqual(['failed', 'passed']);
});

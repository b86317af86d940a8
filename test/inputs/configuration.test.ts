/** Regressions that arrive through a runner's set-up, which every file of a run shares. */
import { describe, expect, test } from 'vitest';
import { header, repoWith } from '../support/runners';

const esm = (value) => `export const value = '${value}';`;
const cjs = (value) => `exports.value = '${value}';`;
const checking = (runner, top, get) =>
  `${header(runner)}${top}\ntest('it', () => assert.strictEqual(${get}, 'good'));`;

/** Records a project, then makes each edit in turn and takes it back. Every one must outdate the test. */
async function expectEachToOutdate(runner, files, edits) {
  const repo = repoWith(runner, { 'spx.config.yaml': 'tree: {nodes: folders}', ...files });
  const recorded = await repo.spx('record');
  expect(recorded.code, recorded.output).toBe(0);
  const runs = async () => (await repo.spx('why', '--json')).json.tests[0].runs;
  for (const [file, content] of edits) {
    expect(await runs(), `before ${file}`).toBe(false);
    const original = repo.exists(file) ? repo.read(file) : undefined;
    repo.write({ [file]: content });
    expect(await runs(), file).toBe(true);
    if (original === undefined) repo.remove(file);
    else repo.write({ [file]: original });
  }
  return repo;
}

describe.each(['vitest', 'vitest3', 'vitest5'])('%s', (runner) => {
  test('setup files, their imports, global setup, the config and its imports, globs and the lockfile', async () => {
    const top = "const listed = import.meta.glob('./parts/*.js');";
    await expectEachToOutdate(
      runner,
      {
        'vitest.config.js':
          "import { value } from './from-config.js';\nexport default { define: { DEFINED: `'${value}'` }, test: { setupFiles: 'setup.js', globalSetup: 'global.js' } };",
        'from-config.js': esm('good'),
        'setup.js': "import { value } from './from-setup.js';\nglobalThis.value = value;",
        'from-setup.js': esm('good'),
        'global.js':
          "import { value } from './from-global.js';\nexport default () => { process.env.FROM_GLOBAL = value; };",
        'from-global.js': esm('good'),
        'parts/a.js': '',
        'a.test.js': checking(runner, top, 'globalThis.value'),
      },
      [
        ['setup.js', ''],
        ['from-setup.js', esm('bad')],
        ['from-global.js', esm('bad')],
        ['from-config.js', esm('bad')],
        ['vitest.config.js', 'export default {};'],
        ['parts/b.js', ''],
        ['.env', 'VITE_A=1'],
        ['package-lock.json', '{}'],
      ],
    );
  });
});

test.each(['vitest', 'vitest5'])(
  '%s: an alias repointed in an extended tsconfig fails, whatever vitest has cached',
  async (runner) => {
    const base = (target) => JSON.stringify({ compilerOptions: { paths: { '@lib': [target] } } });
    const cacheOn = runner === 'vitest' ? 'experimental: { fsModuleCache: true }' : 'fsModuleCache: true';
    const repo = await expectEachToOutdate(
      runner,
      {
        'vitest.config.js': `export default { test: { projects: [{ resolve: { tsconfigPaths: true }, test: { name: 'a', ${cacheOn} } }] } };`,
        'tsconfig.json': { extends: './config/base.json' },
        'config/base.json': base('../good.ts'),
        'good.ts': esm('good'),
        'bad.ts': esm('bad'),
        'a.test.ts': checking(runner, "import { value } from '@lib';", 'value'),
      },
      [['config/base.json', base('../bad.ts')]],
    );
    repo.write({ 'config/base.json': base('../bad.ts') });
    expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
  },
);

test.each([
  ['threads', { pool: 'threads' }, false],
  ['forks without isolation', { isolate: false, maxWorkers: 1 }, false],
  ['vmThreads', { pool: 'vmThreads' }, true],
])(
  'vitest with %s: a read that only the first file makes counts for both',
  async (_, options, alwaysRuns) => {
    const reader = checking('vitest', "import { value } from './lib.js';", 'value');
    const repo = repoWith('vitest', {
      'spx.config.yaml': 'tree: {nodes: folders}',
      'vitest.config.js': `export default ${JSON.stringify({ test: options })};`,
      'lib.js': "import fs from 'node:fs';\nexport const value = fs.readFileSync('data.txt', 'utf8');",
      'data.txt': 'good',
      'a.test.js': reader,
      'b.test.js': reader,
    });
    expect((await repo.spx('record')).code).toBe(0);
    const runs = async () => (await repo.spx('why', '--json')).json.tests.map((file) => file.runs);
    expect(await runs()).toEqual([alwaysRuns, alwaysRuns]);
    repo.write({ 'data.txt': 'bad' });
    expect(await runs()).toEqual([true, true]);
  },
);

test('vitest: a tsconfig that a package exports, and a new file that hides a package', async () => {
  await expectEachToOutdate(
    'vitest',
    {
      'vitest.config.js': 'export default { resolve: { tsconfigPaths: true } };',
      'app/tsconfig.json': { extends: 'presets/base', compilerOptions: { paths: { '*': ['./src/*'] } } },
      'app/node_modules/presets/package.json': { exports: { './base': './configs/strict.json' } },
      'app/node_modules/presets/configs/strict.json': {},
      'app/node_modules/dep/index.js': cjs('good'),
      'app/a.test.ts': checking('vitest', "import { value } from 'dep';", 'value'),
    },
    [
      ['app/node_modules/presets/configs/strict.json', { compilerOptions: { target: 'es2015' } }],
      ['app/src/dep.ts', esm('bad')],
    ],
  );
});

test('vitest: a stylesheet counts for its importers only, and a left-over snapshot fails nothing', async () => {
  const repo = repoWith('vitest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'vitest.config.js': 'export default { test: { css: true } };',
    '.env': 'VITE_HOST=${HOST_NAME}',
    'a.css': '@import "./base.css";',
    'base.css': '',
    'own.css': '',
    'a.test.js': checking('vitest', "import './a.css';", "'good'"),
    'b.test.js': checking('vitest', "import './base.css';\nimport './own.css';", "'good'"),
    '__snapshots__/a.test.js.snap':
      '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`renamed 1`] = `1`;\n',
  });
  const recorded = await repo.spx('record');
  expect(recorded.code, recorded.output).toBe(0);
  const runs = async (env) => (await repo.spx('why', '--json', { env })).json.tests.map((file) => file.runs);
  expect(await runs({ HOST_NAME: 'other' })).toEqual([true, true]);
  repo.write({ 'own.css': 'a {}' });
  expect(await runs()).toEqual([false, true]);
  repo.write({ 'base.css': 'a {}' });
  expect(await runs()).toEqual([true, true]);
});

test('vitest: a global setup that runs vite itself makes every file always run', async () => {
  const repo = repoWith('vitest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'vitest.config.js': "export default { test: { globalSetup: 'global.js' } };",
    'global.js':
      "import { runnerImport } from 'vite';\nexport default async () => { process.env.VALUE = (await runnerImport('./lib.js')).module.value; };",
    'lib.js': esm('good'),
    'a.test.js': checking('vitest', '', 'process.env.VALUE'),
  });
  expect((await repo.spx('record')).code).toBe(0);
  expect((await repo.spx('why', '--json')).json.tests[0].reasons).toEqual([
    'a.test.js always runs: global.js runs vite',
  ]);
});

test('jest: setup files, their imports, the config, a transformer, babel config and manual mocks', async () => {
  await expectEachToOutdate(
    'jest',
    {
      'jest.config.js':
        "module.exports = { setupFiles: ['./setup.js'], transform: { '\\\\.txt$': './transform.js' } };",
      'transform.js': 'exports.process = (text) => ({ code: `module.exports = ${JSON.stringify(text)}` });',
      'setup.js': "globalThis.value = require('./from-setup').value;",
      'from-setup.js': cjs('good'),
      'data.txt': 'good',
      'a.test.js': checking('jest', "require('./data.txt');", 'globalThis.value'),
    },
    [
      ['setup.js', ''],
      ['from-setup.js', cjs('bad')],
      ['transform.js', ''],
      ['data.txt', 'bad'],
      ['jest.config.js', ''],
      ['.babelrc', '{}'],
      ['elsewhere/__mocks__/fs.js', ''],
    ],
  );
});

test("node:test: what the package's test script imports first, and its env file", async () => {
  await expectEachToOutdate(
    'node',
    {
      'package.json': {
        type: 'module',
        scripts: { test: 'node --import ./setup.js --env-file=test.env --test' },
      },
      'setup.js':
        "import { value } from './from-setup.js';\nglobalThis.value = process.env.FROM_FILE && value;",
      'from-setup.js': esm('good'),
      'test.env': 'FROM_FILE=1',
      'a.test.js': checking('node', '', 'globalThis.value'),
    },
    [
      ['setup.js', ''],
      ['from-setup.js', esm('bad')],
      ['test.env', ''],
    ],
  );
});

test('node:test through tsx: a TypeScript module', async () => {
  await expectEachToOutdate(
    'vitest',
    {
      'lib.ts': "export const value: string = 'good';",
      'a.test.ts': checking('node', "import { value } from './lib';", 'value'),
    },
    [['lib.ts', esm('bad')]],
  );
});

test('a child that runs TypeScript through tsx is followed', async () => {
  const output = "String(execFileSync(process.execPath, ['--import', 'tsx', 'cli.ts'])).trim()";
  await expectEachToOutdate(
    'vitest',
    {
      'cli.ts': "import { value } from './lib';\nconsole.log(value);",
      'lib.ts': "export const value: string = 'good';",
      'a.test.js': checking('node', "import { execFileSync } from 'node:child_process';", output),
    },
    [['lib.ts', esm('bad')]],
  );
});

test('pytest: conftest, what its fixtures read and import, the config, and a module that shadows another', async () => {
  await expectEachToOutdate(
    'pytest',
    {
      'conftest.py':
        "import pytest, helper\n@pytest.fixture(scope='session')\ndef value(): return open('data.txt').read()",
      'helper.py': '',
      'data.txt': 'good',
      'tests/test_a.py':
        "import colorsys, importlib.util\nimportlib.util.find_spec('optional')\ndef test_it(value): assert value == 'good'",
    },
    [
      ['conftest.py', ''],
      ['helper.py', 'x = 1'],
      ['data.txt', 'bad'],
      ['pytest.ini', '[pytest]'],
      ['tests/conftest.py', ''],
      ['colorsys.py', ''],
      ['optional.py', ''],
    ],
  );
});

test('jest: a broken manifest stops every file, though nothing imports it', async () => {
  const files = { 'fixture/package.json': '{}', 'a.test.js': "test('it', () => {});" };
  await expectEachToOutdate('jest', files, [['fixture/package.json', '{,}']]);
});

test.each(['vitest3', 'vitest'])(
  '%s: a new file at the root, and a variable that a plugin only lists, outdate nothing',
  async (runner) => {
    const repo = await expectEachToOutdate(
      runner,
      {
        'test/node_modules/plugin/index.cjs':
          'Object.keys(process.env).filter((key) => /^debug_/i.test(key));',
        'vitest.config.js':
          "import { createRequire } from 'node:module';\ncreateRequire(`${process.cwd()}/test/`)('plugin/index.cjs');\nexport default {};",
        'a.test.js': checking(runner, '', "'good'"),
      },
      [],
    );
    repo.write({ 'NOTES.md': '' });
    expect((await repo.spx('why', '--json', { env: { UNRELATED: '1' } })).json.tests[0].reasons).toEqual([]);
  },
);

test.each([
  [
    'node',
    'a.test.js',
    `${header('node')}import fs from 'node:fs';\ntest('it', () => { fs.mkdirSync('out', { recursive: true }); fs.appendFileSync('out/log', 'a'); assert.equal(fs.readFileSync('out/log', 'utf8'), 'a'); });`,
  ],
  ['pytest', 'test_a.py', "import os\ndef test_it():\n  os.mkdir('out')\n"],
  [
    'pytest',
    'test_c.py',
    "import os\ndef test_it():\n  os.makedirs('out', exist_ok=True)\n  with open('out/log', 'a') as log: log.write('a')\n  assert open('out/log').read() == 'a'\n",
  ],
  ['pytest', 'test_b.py', "def test_it():\n  open('out', 'x').close()\n"],
])('%s: %s is not reused when it would trip over what it left behind', async (runner, file, source) => {
  const repo = repoWith(runner, { 'spx.config.yaml': 'tree: {nodes: folders}', [file]: source });
  expect((await repo.spx('record')).code).toBe(0);
  expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
});

test('pytest: a log that is only added to is no input', async () => {
  const source =
    "import pathlib\ndef test_it():\n  pathlib.Path('out').mkdir(exist_ok=True)\n  with open('out/log', 'a') as log: log.write('a')\n";
  const repo = await expectEachToOutdate('pytest', { 'test_a.py': source }, []);
  expect((await repo.spx('why', '--json')).json.tests[0].reasons).toEqual([]);
});

test.each(['vitest', 'vitest3', 'vitest5'])(
  '%s: a fault in a dependency that vite bundled is caught',
  async (runner) => {
    const config = {
      cacheDir: 'cache',
      test: { deps: { optimizer: { ssr: { enabled: true, include: ['own'] } } } },
    };
    const repo = repoWith(runner, {
      'spx.config.yaml': 'tree: {nodes: folders}',
      'vitest.config.js': `export default { ...${JSON.stringify(config)}, resolve: { alias: { own: process.cwd() + '/own.js' } } };`,
      'own.js': "export * from './inner.js';",
      'inner.js': esm('good'),
      'a.test.js': checking(runner, "import { value } from 'own';", 'value'),
    });
    const recorded = await repo.spx('record');
    expect(recorded.code, recorded.output).toBe(0);
    repo.write({ 'inner.js': esm('bad') });
    expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
  },
);

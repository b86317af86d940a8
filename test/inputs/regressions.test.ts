/**
 * Each way in which a regression can reach a test, under each runner. Every kind has a test file of its own
 * that passes while its input says `good`. All are broken in one step, and none may be reused.
 */
import { symlinkSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { header, repoWith } from '../support/runners';

function javascriptKinds(runner) {
  const isJest = runner === 'jest';
  const isVitest = runner.startsWith('vitest');
  const exporting = (value) => (isJest ? `exports.value = '${value}';` : `export const value = '${value}';`);
  const load = (specifier) => (isJest ? `require(${specifier})` : `(await import(${specifier}))`);
  const importing = (specifier) =>
    isJest ? `const { value } = require('${specifier}');` : `import { value } from '${specifier}';`;
  const module = (file, rest) => ({
    files: { [file]: exporting('good') },
    broken: { [file]: exporting('bad') },
    ...rest,
  });
  const text = (file, get, rest) => ({ files: { [file]: 'good' }, broken: { [file]: 'bad' }, get, ...rest });
  const script = (file, get, source, rest) => ({
    files: { [file]: source('good') },
    broken: { [file]: source('bad') },
    get,
    ...rest,
  });
  const printing = (value) => `process.stdout.write('${value}')`;
  return {
    'static import': module('src/static.js', { top: importing('../src/static.js'), get: 'value' }),
    'template-literal import': module('src/locale/en.js', {
      get: `${load("`../src/locale/${'en'}.js`")}.value`,
    }),
    'computed import': module('src/computed.js', {
      get: `${load("['..', 'src', 'computed.js'].join('/')")}.value`,
    }),
    'deleted module': module('src/deleted.js', {
      top: importing('../src/deleted.js'),
      get: 'value',
      broken: { 'src/deleted.js': null },
    }),
    'optional module that appears': {
      get: `await (async () => ${load("['..', 'src', 'optional.js'].join('/')")}.value)().catch(() => 'good')`,
      broken: { 'src/optional.js': exporting('bad') },
    },
    'ignored optional module that appears': {
      get: `await (async () => ${load("['..', 'local', 'override.js'].join('/')")}.value)().catch(() => 'good')`,
      broken: { 'local/override.js': exporting('bad') },
    },
    'link to a folder of modules repointed': {
      files: { 'versions/good/lib.js': exporting('good'), 'versions/bad/lib.js': exporting('bad') },
      link: 'versions/current',
      get: `${load("['..', 'versions', 'current', 'lib.js'].join('/')")}.value`,
    },
    'package installed inside another': {
      files: {
        'test/node_modules/outer/index.js': "module.exports = require('inner');",
        'test/node_modules/inner/index.js': "module.exports = 'good';",
      },
      broken: { 'test/node_modules/outer/node_modules/inner/index.js': "module.exports = 'bad';" },
      get: "require('outer')",
    },
    ...(!isJest && {
      'optional config that a package requires': {
        files: {
          'test/node_modules/finder/index.js':
            "try { module.exports = require(process.cwd() + '/app.cjs'); } catch { module.exports = 'good'; }",
        },
        broken: { 'app.cjs': "module.exports = 'bad';" },
        get: "require('finder')",
      },
    }),
    'permissions of a file': {
      files: { 'data/key': '' },
      before: 'chmod 600 data/key',
      breaking: 'chmod 644 data/key',
      get: "(fs.statSync('data/key').mode & 0o777) === 0o600 ? 'good' : 'bad'",
    },
    'time of a file': {
      files: { 'data/old': '' },
      before: 'touch -t 202001010000 data/old',
      breaking: 'touch data/old',
      get: "fs.statSync('data/old').mtime.getFullYear() === 2020 ? 'good' : 'bad'",
    },
    'file replaced by a link to its like': {
      files: { 'data/plain': '', 'data/like': '' },
      breaking: 'ln -sf like data/plain',
      get: "fs.lstatSync('data/plain').isFile() ? 'good' : 'bad'",
    },
    'listing of a folder that the test cleared and filled': text(
      'data/name.txt',
      "(fs.rmSync('out', { recursive: true, force: true }), fs.mkdirSync('out'), fs.writeFileSync('out/' + fs.readFileSync('data/name.txt'), ''), fs.readdirSync('out').join())",
    ),
    'Node script started by its name': {
      ...script(
        'bin/named.cjs',
        "String(cp.execFileSync('bin/named.cjs'))",
        (value) => `#!/usr/bin/env node\n${printing(value)}`,
      ),
      before: 'chmod +x bin/named.cjs',
    },
    'absent program that appears': {
      broken: { 'bin/tool': '#!/bin/sh' },
      breaking: 'chmod +x bin/tool',
      get: "cp.spawnSync('tool', { env: { PATH: 'bin' } }).error ? 'good' : 'bad'",
    },
    'JSON module': {
      files: { 'src/data.json': '"good"' },
      broken: { 'src/data.json': '"bad"' },
      get: "require('../src/data.json')",
    },
    'file in node_modules': script(
      'test/node_modules/dep/index.js',
      "require('dep')",
      (value) => `module.exports = '${value}';`,
    ),
    'package entry repointed': {
      files: {
        'test/node_modules/two/package.json': { main: 'a.js' },
        'test/node_modules/two/a.js': "module.exports = 'good';",
        'test/node_modules/two/b.js': "module.exports = 'bad';",
      },
      broken: { 'test/node_modules/two/package.json': { main: 'b.js' } },
      get: "require('two')",
    },
    'fixture read': text('data/sync.txt', "fs.readFileSync('data/sync.txt', 'utf8')"),
    'fixture read by promise': text(
      'data/promise.txt',
      "await fs.promises.readFile('data/promise.txt', 'utf8')",
    ),
    'fixture read as a stream': text(
      'data/stream.txt',
      "(await fs.createReadStream('data/stream.txt').toArray()).join('')",
    ),
    'fixture copied to a temporary folder': text(
      'data/copied/a.txt',
      "(() => { const to = fs.mkdtempSync(require('os').tmpdir() + '/copy-'); fs.cpSync('data/copied', to, { recursive: true }); const got = fs.readFileSync(to + '/a.txt', 'utf8'); fs.rmSync(to, { recursive: true }); return got; })()",
    ),
    ...Object.fromEntries(
      Object.entries({
        'an exclusive write': "fs.writeFileSync(to, '', { flag: 'wx' })",
        'an exclusive copy': "fs.copyFileSync('.gitignore', to, fs.constants.COPYFILE_EXCL)",
        'a copy of nothing': "fs.copyFileSync('absent', to)",
        'a move of nothing': "fs.renameSync('absent', to)",
      }).map(([name, call]) => [
        `fixture that survives ${name}`,
        text(
          `data/${name}`,
          `((to) => (assert.throws(() => ${call}), fs.readFileSync(to, 'utf8')))('data/${name}')`,
        ),
      ]),
    ),
    'parent of a temporary folder': {
      files: { 'scratch/keep': '' },
      breaking: 'rm -r scratch',
      get: "(fs.rmdirSync(fs.mkdtempSync('scratch/run-')), 'good')",
    },
    'folder that is too full to remove': {
      files: { 'full/one': '' },
      broken: { 'full/one': null },
      get: "(assert.throws(() => fs.rmdirSync('full')), 'good')",
    },
    'main of a folder that a child runs': {
      files: {
        'tool/package.json': { main: '../bin/first.cjs' },
        'bin/first.cjs': printing('good'),
        'bin/second.cjs': printing('bad'),
      },
      broken: { 'tool/package.json': { main: '../bin/second.cjs' } },
      get: "String(cp.execFileSync(process.execPath, ['tool']))",
    },
    'script of a child that appears': {
      broken: { 'bin/late.js': '' },
      get: "cp.spawnSync(process.execPath, ['bin/late']).status ? 'good' : 'bad'",
    },
    'size of a file': text('data/sized.txt', "fs.statSync('data/sized.txt').size === 4 ? 'good' : 'bad'"),
    'file added to a listed folder': {
      files: { 'listed/good': '' },
      broken: { 'listed/other': '' },
      get: "fs.readdirSync('listed').join()",
    },
    'probed file that appears': {
      broken: { 'data/flag': '' },
      get: "fs.existsSync('data/flag') ? 'bad' : 'good'",
    },
    'link repointed': {
      files: { 'data/good': 'good', 'data/bad': 'bad' },
      link: 'data/link',
      get: "fs.readFileSync('data/link', 'utf8')",
    },
    'environment variable': { env: 'SHOP_MODE', get: "process.env.SHOP_MODE ?? 'good'" },
    'presence of a variable': {
      env: 'SHOP_MODE',
      get: "process.env.hasOwnProperty('SHOP_MODE') ? 'bad' : 'good'",
    },
    'copy of the environment': { env: 'SHOP_COPY', get: "({ ...process.env }).SHOP_COPY ?? 'good'" },
    'child Node process': script(
      'bin/child.cjs',
      "String(cp.execFileSync(process.execPath, ['bin/child.cjs'], { env: {} }))",
      printing,
    ),
    'child Node process through a shell': script(
      'bin/shell.cjs',
      "await new Promise((done) => cp.exec('node bin/shell.cjs', (_, out) => done(out)))",
      printing,
    ),
    'worker thread': script(
      'bin/worker.cjs',
      "await new Promise((done) => new (require('worker_threads').Worker)('./bin/worker.cjs').once('message', done))",
      (value) => `require('worker_threads').parentPort.postMessage('${value}')`,
    ),
    'own server': text(
      'data/served.txt',
      "await (async () => { const server = require('http').createServer((_, res) => res.end(fs.readFileSync('data/served.txt'))); await new Promise((done) => server.listen(0, '127.0.0.1', done)); const got = await (await fetch('http://127.0.0.1:' + server.address().port)).text(); server.close(); server.closeAllConnections(); return got; })()",
    ),
    'shell script': script(
      'bin/say.sh',
      "String(cp.execSync('sh bin/say.sh'))",
      (value) => `printf ${value}`,
      { alwaysRuns: true },
    ),
    ...((isVitest || isJest) && {
      'variable that a matcher reads': {
        env: 'SHOP_MATCHED',
        top: isVitest ? "import { expect } from 'vitest';" : '',
        get: "(expect(process.env).not.toHaveProperty('SHOP_MATCHED'), 'good')",
      },
      'entry that a mocked workspace package loses': {
        files: {
          'pkg/package.json': { name: 'pkg', exports: { './sub': './entry.js' } },
          'pkg/entry.js': '',
        },
        before: 'ln -s ../../pkg test/node_modules/pkg',
        broken: { 'pkg/package.json': { name: 'pkg', exports: { './other': './entry.js' } } },
        top: `${isVitest ? "import { vi } from 'vitest';\nvi" : 'jest'}.mock('pkg/sub', () => ({ value: 'good' }));\n${importing('pkg/sub')}`,
        get: 'value',
      },
      'aliased file': module('src/aliased.js', { top: importing('@src/aliased.js'), get: 'value' }),
      'new file that shadows an import': {
        files: { 'src/shadowed/index.js': exporting('good') },
        broken: { 'src/shadowed.js': exporting('bad') },
        top: importing('../src/shadowed'),
        get: 'value',
      },
      snapshot: {
        ...script(
          'test/__snapshots__/snapshot.test.js.snap',
          "(expect('good').toMatchSnapshot(), 'good')",
          (value) =>
            `// ${isJest ? 'Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing' : 'Vitest Snapshot v1'}\n\nexports[\`it 1\`] = \`"${value}"\`;\n`,
        ),
        top: isVitest ? "import { expect } from 'vitest';" : '',
      },
    }),
    ...(isVitest && {
      'module that is both imported and required': {
        ...script(
          'src/dual.cjs',
          "require('../src/dual.cjs').get()",
          (value) => `exports.get = function () { return '${value}'; };`,
        ),
        top: "import '../src/dual.cjs';",
      },
      'raw import': text('src/raw.txt', "(await import('../src/raw.txt?raw')).default"),
      'import.meta.env': { env: 'SHOP_META', get: "import.meta.env.SHOP_META ?? 'good'" },
    }),
  };
}

function pythonKinds() {
  const module = (file, get, top) => ({
    files: { [file]: "value = 'good'" },
    broken: { [file]: "value = 'bad!'" },
    get,
    top,
  });
  const text = (file, get, rest) => ({ files: { [file]: 'good' }, broken: { [file]: 'bad' }, get, ...rest });
  const cached = "import functools\n@functools.lru_cache\ndef get(): return open('data/cached.txt').read()";
  return {
    'static import': module('app/static.py', 'value', 'from app.static import value'),
    'module that another file imported first': { get: 'value', top: 'from app.static import value' },
    'import of an import': {
      files: { 'app/outer.py': 'from .static import value' },
      get: 'value',
      top: 'from app.outer import value',
    },
    'computed import': { get: "importlib.import_module('app.' + 'static').value" },
    'deleted module': {
      ...module('app/deleted.py', 'value', 'from app.deleted import value'),
      broken: { 'app/deleted.py': null },
    },
    'optional module that is mended': {
      files: { 'app/optional.py': 'raise ImportError' },
      broken: { 'app/optional.py': "value = 'bad'" },
      top: "try:\n  from app.optional import value\nexcept ImportError:\n  value = 'good'",
      get: 'value',
    },
    'module taken from sys.modules': {
      get: "(sys.modules.get('app.static') or importlib.import_module('app.static')).value",
    },
    'installed package': module(
      'lib/site-packages/dep.py',
      'dep.value',
      "sys.path.append(os.path.abspath('lib/site-packages'))\nimport dep",
    ),
    'fixture read': text('data/read.txt', "pathlib.Path('data/read.txt').read_text()"),
    'cached read, first user': text('data/cached.txt', 'cache.get()', {
      top: 'from app import cache',
      files: { 'data/cached.txt': 'good', 'app/cache.py': cached },
    }),
    'fixture that survives an exclusive write': {
      files: { 'data/kept': 'good' },
      broken: { 'data/kept': 'bad' },
      top: "try:\n  open('data/kept', 'x')\nexcept FileExistsError:\n  pass",
      get: "open('data/kept').read()",
    },
    'cached read, second user': { top: 'from app import cache', get: 'cache.get()' },
    'file added to a listed folder': {
      files: { 'listed/good': '' },
      broken: { 'listed/other': '' },
      get: "''.join(os.listdir('listed'))",
    },
    'probed file that appears': {
      broken: { 'data/flag': '' },
      get: "'bad' if os.path.exists('data/flag') else 'good'",
    },
    'environment variable': { env: 'SHOP_MODE', get: "os.getenv('SHOP_MODE', 'good')" },
    'shell script': {
      files: { 'say.sh': 'printf good' },
      broken: { 'say.sh': 'printf bad' },
      get: "subprocess.check_output(['sh', 'say.sh'], text=True)",
      alwaysRuns: true,
    },
  };
}

function testSource(runner, { top = '', get }) {
  if (runner === 'pytest')
    return `import importlib, os, pathlib, subprocess, sys\n${top}\ndef test_it():\n  assert (${get}) == 'good'\n`;
  const requiring =
    runner === 'jest'
      ? ''
      : "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);\n";
  const builtins = "const fs = require('node:fs'), cp = require('node:child_process');";
  return `${header(runner)}${requiring}${builtins}\n${top}\ntest('it', async () => assert.strictEqual(${get}, 'good'));\n`;
}

const CONFIGS = {
  vitest: {
    'vitest.config.js':
      "export default { resolve: { alias: { '@src': new URL('src', import.meta.url).pathname } } };",
  },
  jest: { 'jest.config.js': "module.exports = { moduleNameMapper: { '^@src/(.*)': '<rootDir>/src/$1' } };" },
};

describe.each(['vitest', 'jest', 'node', 'pytest'])('%s', (runner) => {
  const kinds = runner === 'pytest' ? pythonKinds() : javascriptKinds(runner);
  const fileOf = (name) => {
    const slug = name.toLowerCase().replace(/\W+/g, '_');
    return runner === 'pytest' ? `test/test_${slug}.py` : `test/${slug}.test.js`;
  };
  const resultOf = (run, name) => run.json.tests.find(({ file }) => file === fileOf(name));
  let untouched;
  let explained;
  let broken;

  beforeAll(async () => {
    const all = Object.values(kinds);
    const repo = repoWith(runner, {
      'spx.config.yaml': 'tree: {nodes: folders}',
      '.gitignore': '/node_modules\nlocal\nout\n',
      'README.md': 'A shop',
      [runner === 'pytest' ? 'app/unused.py' : 'src/unused.js']: '',
      ...CONFIGS[runner],
      ...Object.assign({}, ...all.map((kind) => kind.files)),
      ...Object.fromEntries(
        Object.entries(kinds).map(([name, kind]) => [fileOf(name), testSource(runner, kind)]),
      ),
      [fileOf('bystander')]: testSource(runner, { get: "'good'" }),
    });
    for (const { link } of all) if (link) symlinkSync('good', repo.path(link));
    await repo.sh(all.flatMap((kind) => kind.before ?? []).join('\n'));
    const recorded = await repo.spx('record');
    expect(recorded.code, recorded.output).toBe(0);

    repo.write({
      'README.md': 'A better shop',
      [runner === 'pytest' ? 'app/unused.py' : 'src/unused.js']: '0',
    });
    repo.commit();
    untouched = await repo.spx('why', '--json');

    const env = {};
    for (const kind of all) {
      for (const [file, content] of Object.entries(kind.broken ?? {})) {
        if (content === null) repo.remove(file);
        else repo.write({ [file]: content });
      }
      if (kind.link) {
        repo.remove(kind.link);
        symlinkSync('bad', repo.path(kind.link));
      }
      if (kind.env) env[kind.env] = 'bad';
    }
    await repo.sh(all.flatMap((kind) => kind.breaking ?? []).join('\n'));
    explained = await repo.spx('why', '--json', { env });
    broken = await repo.spx('check', '--changed', '--json', { env });
    expect(broken.code, broken.output).toBe(1);
  });

  test.each(Object.keys(kinds))('%s', (name) => {
    expect(
      resultOf(untouched, name),
      `after an unrelated edit: ${resultOf(untouched, name).reasons}`,
    ).toMatchObject({ runs: kinds[name].alwaysRuns ?? false });
    expect(resultOf(broken, name), resultOf(explained, name).reasons.join()).toMatchObject({
      outcome: 'failed',
      reused: false,
    });
  });

  test('a file that depends on none of them', () => {
    expect(resultOf(explained, 'bystander').reasons).toEqual([]);
  });
});

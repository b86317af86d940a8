/** What is particular to pytest, where all files share one process. Each case lives in a folder of its own. */
import { chmodSync, symlinkSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { loadEffects } from '../../src/runners/pytest/load-effects';
import { byFile, ran, repoWith } from '../support/runners';

const check = (condition, top = '', fixtures = '') =>
  `import os, pathlib, pytest\n${top}\ndef test_it(${fixtures}):\n  assert ${condition}\n`;
const fixture = (body, options = '') =>
  `import pytest\n@pytest.fixture(${options})\ndef value(): return ${body}\n`;
const DATABASE = (value) =>
  `python3 -c "import sqlite3; sqlite3.connect('attached.db').executescript('drop table if exists t; create table t as select ${value}')"`;

/** `first` runs before `test`, and gets to whatever they share before it. */
const CASES = {
  'a file that another test overwrote and put back': {
    first:
      "import pathlib\ndef test_it():\n  path = pathlib.Path('restored.txt')\n  old = path.read_text()\n  path.write_text('x')\n  path.write_text(old)",
    test: check("open('restored.txt').read() == '1'"),
    files: { 'restored.txt': '1' },
    broken: { 'restored.txt': '2' },
    alwaysRuns: true,
  },
  'a file that another test made': {
    first: check('not maker.make()', 'import maker'),
    test: check(
      "not maker.make() and open('made.txt').read() == '1' and not os.remove('made.txt')",
      'import maker',
    ),
    files: {
      'maker.py':
        "import os, pathlib\ndef make():\n  if not os.path.exists('made.txt'): pathlib.Path('made.txt').write_text(__import__('template').TEXT)",
      'template.py': "TEXT = '1'",
    },
    broken: { 'template.py': "TEXT = '2'" },
  },
  "a plugin's shared fixture that imports the project's code": {
    first: check('value', '', 'value'),
    test: check("request.getfixturevalue('value').N == 1", '', 'request'),
    conftest: 'from shared_fixture import value',
    files: {
      'site-packages/shared_fixture.py': fixture("__import__('loaded_by_fixture')", "scope='session'"),
      'loaded_by_fixture.py': 'N = 1',
    },
    broken: { 'loaded_by_fixture.py': 'N = 2' },
  },
  "a helper of its folder's conftest": {
    test: check('value == 1', '', 'value'),
    conftest: `import helper\n${fixture('helper.N')}`,
    files: { 'helper.py': 'N = 1' },
    broken: { 'helper.py': 'N = 2' },
  },
  'a submodule that another file imported': {
    first: check('True', 'import lazy.inner'),
    test: check("getattr(lazy, 'inner').N == 1", 'import lazy'),
    files: {
      'lazy/__init__.py':
        "import importlib\ndef __getattr__(name): return importlib.import_module('lazy.' + name)",
      'lazy/inner.py': 'N = 1',
    },
    broken: { 'lazy/inner.py': 'N = 2' },
  },
  'a variable that a module set on load': {
    first: check('True', 'import setter'),
    test: check("os.environ.get('FROM_FILE', '1') == '1'"),
    files: {
      'setter.py': "import os\nos.environ['FROM_FILE'] = open('setting.txt').read()",
      'setting.txt': '1',
    },
    broken: { 'setting.txt': '2' },
  },
  'a variable that it deletes': {
    test: check("not monkeypatch.delenv('API_KEY')", '', 'monkeypatch'),
  },
  'a folder walked by descriptor': {
    test: check("[names for _, _, names, _ in os.fwalk('walked')] == [[], ['a']]"),
    files: { 'walked/inner/a': '' },
    broken: { 'walked/inner/b': '' },
  },
  'the size of a listed entry': {
    test: check("sum(map(sizes.size, os.scandir('sized'))) == 1", 'import sizes'),
    files: { 'sized/a': '1', 'sizes.py': 'def size(entry): return entry.stat().st_size' },
    broken: { 'sized/a': '22' },
  },
  'a line that the standard library kept': {
    first: check("linecache.getline('lines.txt', 1)", 'import linecache'),
    test: check("linecache.getline('lines.txt', 1) == '1\\n'", 'import linecache'),
    files: { 'lines.txt': '1' },
    broken: { 'lines.txt': '2' },
  },
  'an attached database': {
    test: check(
      `db.execute("attach 'attached.db' as a").execute('select * from a.t').fetchone() == (1,)`,
      "import sqlite3\ndb = sqlite3.connect(':memory:')",
    ),
  },
  "a file's permissions": { test: check("os.stat('key').st_mode & 0o044"), files: { key: '' } },
  "a file's time": { test: check("os.path.getmtime('built') > 5"), files: { built: '' } },
  'a path that pathlib found absent': {
    test: check("not pathlib.Path('flag').exists()"),
    broken: { flag: '' },
  },
  'a pattern without wildcards': {
    test: check("not list(pathlib.Path('globbed').glob('flag'))"),
    files: { 'globbed/other': '' },
    broken: { 'globbed/flag': '' },
  },
  'a file that becomes a link': {
    test: check("not pathlib.Path('plain').is_symlink()"),
    files: { plain: '', same: '' },
  },
};

describe('inputs under pytest', () => {
  const folderOf = (name) => `test/${name.replace(/\W+/g, '_')}`;
  const fileOf = (name) => `${folderOf(name)}/test_b.py`;
  const resultOf = (run, file) => run.json.tests.find((result) => result.file === file);
  let untouched;
  let explained;
  let broken;

  beforeAll(async () => {
    const files = Object.entries(CASES).map(([name, { first, test: source, conftest, files: others }]) => ({
      ...others,
      [fileOf(name)]: source,
      ...(first && { [`${folderOf(name)}/test_a.py`]: first }),
      ...(conftest && { [`${folderOf(name)}/conftest.py`]: conftest }),
    }));
    const repo = repoWith('pytest', {
      'spx.config.yaml': 'tree: {nodes: folders}',
      'pytest.ini': '[pytest]\npythonpath = . site-packages',
      'test/test_bystander.py': check(
        "importlib.metadata.version('pytest') + platform.platform()",
        'import importlib.metadata, platform, sys\nassert sys.gettrace() is None',
      ),
      ...Object.assign({}, ...files),
    });
    await repo.sh(DATABASE(1));
    const env = { API_KEY: '1' };
    const recorded = await repo.spx('record', { env });
    expect(recorded.code, recorded.output).toBe(0);
    repo.write({ 'NOTES.md': '', 'test/notes.txt': '' });
    untouched = await repo.spx('why', '--json', { env });

    for (const kind of Object.values(CASES)) repo.write(kind.broken ?? {});
    await repo.sh(DATABASE(2));
    chmodSync(repo.path('key'), 0o600);
    utimesSync(repo.path('built'), 1, 1);
    repo.remove('plain');
    symlinkSync('same', repo.path('plain'));
    explained = await repo.spx('why', '--json');
    broken = await repo.spx('check', '--changed', '--json');
  });

  test.each(Object.keys(CASES))('%s', (name) => {
    const before = resultOf(untouched, fileOf(name));
    expect(before.runs, before.reasons.join()).toBe(CASES[name].alwaysRuns ?? false);
    expect(resultOf(broken, fileOf(name))).toMatchObject({ outcome: 'failed', reused: false });
  });

  test('a file that depends on none of them', () => {
    expect(resultOf(explained, 'test/test_bystander.py').reasons).toEqual([]);
  });
});

test('what acts on the whole process outdates every file, and nothing else does', async () => {
  const files = {
    'pytest.ini': '[pytest]\npythonpath = . site-packages',
    'lib.py': 'import json, util\nLIMIT = 1\ndef total(): return 1\nutil.prepare()\n',
    'util.py': 'import json\ndef prepare():\n  pass\ndef idle():\n  pass\n',
    'plugin.py': fixture(1),
    'hook_helper.py': 'def keep(items): pass',
    'site-packages/reads_variable.py': "import os\ndef pytest_configure(): os.environ.get('APP_SETTINGS')",
    'spx/1-a.story/tests/conftest.py':
      'import hook_helper\ndef pytest_collection_modifyitems(items): hook_helper.keep(items)',
    'spx/1-a.story/tests/test_a.py': check('lib.total()', "import lib\npytest_plugins = ['plugin']"),
    'spx/2-b.story/tests/test_b.py': check(
      "json.dumps(value) == '1'",
      "import json\npytest_plugins = ['plugin']",
      'value',
    ),
  };
  const repo = repoWith('pytest', files);
  const env = { PYTEST_PLUGINS: 'reads_variable', PYTHONPATH: 'site-packages' };
  expect((await repo.spx('record', { env })).code).toBe(0);
  const outdatesOther = async (edit, variables) => {
    repo.write({ ...files, ...edit });
    return (await repo.spx('why', '--json', { env: { ...env, ...variables } })).json.tests[1].runs;
  };
  const edited = (file, before, after) => ({ [file]: files[file].replace(before, after) });

  expect(await outdatesOther(edited('lib.py', 'return 1', 'return print(2)'))).toBe(false);
  expect(await outdatesOther(edited('lib.py', 'LIMIT = 1', 'LIMIT = 2\ndef added(): print()'))).toBe(false);
  expect(await outdatesOther(edited('util.py', /pass\n$/, 'json.dumps = repr'))).toBe(false);
  expect(await outdatesOther(edited('util.py', 'pass', 'json.dumps = repr'))).toBe(true);
  expect(await outdatesOther({ 'plugin.py': fixture(2) })).toBe(true);
  expect(await outdatesOther({ 'hook_helper.py': 'def keep(items): items.clear()' })).toBe(true);
  expect(await outdatesOther({}, { APP_SETTINGS: 'other' })).toBe(true);

  // It keeps those inputs when it runs alone, and once it is broken it does not get to pass by running alone.
  repo.write(files);
  await repo.spx('record', 'spx/2-b.story', { env });
  repo.write({ ...files, ...edited('lib.py', 'LIMIT', 'json.dumps = lambda *_, **__: "0"\nLIMIT') });
  const run = await repo.spx('check', '--changed', '--json', { env });
  expect(Object.values(byFile(run))).toEqual(['passed', 'failed']);
  expect((await repo.spx('check', '--changed', { env })).code).toBe(1);
  expect(await outdatesOther({})).toBe(false);
  expect(await outdatesOther({ 'site-packages/new-1.0.dist-info/entry_points.txt': '' })).toBe(true);
});

test.runIf(process.platform === 'linux')(
  'a native extension is an input, unless it can open files itself',
  async () => {
    const repo = repoWith('pytest', {
      'spx/1-a.story/tests/test_pure.py': check('_heapq.heapify', 'import _heapq'),
      'spx/1-a.story/tests/test_opens.py': check('_ctypes', 'import _ctypes'),
    });
    // Python's own extensions stand in for a package's.
    const copy =
      'import _ctypes, _heapq, shutil\nfor module in _ctypes, _heapq: shutil.copy(module.__file__, ".")';
    await repo.start('python3', ['-c', copy]).done;
    expect((await repo.spx('record')).code).toBe(0);
    expect(ran(await repo.spx('check', '--changed', '--json'))).toEqual([
      'spx/1-a.story/tests/test_opens.py',
    ]);
  },
);

test('kept bytecode hides no warning that the project has since made an error', async () => {
  const repo = repoWith('pytest', { 'spx/1-a.story/tests/test_a.py': check("'\\d'") });
  expect((await repo.spx('test')).code).toBe(0);
  repo.write({ 'pytest.ini': '[pytest]\nfilterwarnings = error' });
  expect((await repo.spx('test')).code).toBe(1);
  expect(repo.git('status', '--short', '--ignored', '-uall')).not.toContain('__pycache__');
});

describe('what a module does when it is loaded', () => {
  test.each([
    "os.environ['TZ'] = 'UTC'",
    'json.dumps = repr',
    'json.dumps, x = repr, 1',
    'sys.path += []',
    'del os.sep',
    "sys.path.insert(0, 'x')",
    'if True:\n  patch_all()',
    'if True: decimal.Default.prec = 2',
    'try:\n  pass\nexcept E: a.b = 1',
    'x = [\n  register(),  # )\n]',
    '@register\ndef f(): pass',
    'def f(x=register()): pass',
    'class User(Base): pass',
    'class User(metaclass=Registry): pass',
    'class A:\n  def f(self): pass\n  register()',
    'import patches',
    'from patches import *',
    'mock.patch("a.b").start()',
    'def pytest_configure(config): pass',
    "pytest_plugins = ['a']",
  ])('%j is an effect', (source) => expect(loadEffects(source, [])).not.toBe(''));

  test.each([
    '"""Calls f() and sets a.b = 1."""\nX: typing.List[int] = [1]  # g()',
    'from __future__ import annotations',
    "import re\nWORD = re.compile('a')\nlog = logging.getLogger(__name__)",
    'def f(a=1):\n  """\nx()\n"""\n  a.b = g()\n\n  # c\n  h()',
    "@pytest.mark.parametrize('a', [1])\nasync def test_a(a): f(a)",
    '@dataclass\nclass A(Exception):\n  x: int = 1\n  @property\n  def y(self): return f()',
    "if __name__ == '__main__':\n  main()",
    'if (a.b == 1):\n  x = 2',
  ])('%j is none', (source) => expect(loadEffects(source, [])).toBe(''));

  test('an import that was there does not become an effect when its last use goes', () => {
    expect(loadEffects('import a.b\nfrom c import (d as e,\n  f)', ['b', 'd', 'f'])).toBe('');
  });

  test('an effect includes the values and conditions behind it, and no others', () => {
    const effects = (zone, when, other) =>
      loadEffects(
        `BASE = '${zone}'\nZONE = BASE\nOTHER = ${other}\nif ${when}:\n  os.environ['TZ'] = ZONE`,
        [],
      );
    expect(effects('a', 1, 2)).toBe(effects('a', 1, 1));
    expect(effects('b', 1, 1)).not.toBe(effects('a', 1, 1));
    expect(effects('a', 0, 1)).not.toBe(effects('a', 1, 1));
  });

  test('any text can be read, and its line endings do not matter', () => {
    const pieces = fc.constantFrom(...'def f|class A|import |@|(|)|[|"|"""|#|\\|\n|  |:|=|a.b|,'.split('|'));
    const sources = fc.array(pieces, { maxLength: 40 }).map((parts) => parts.join(''));
    const isSame = (source) =>
      loadEffects(source, ['f']) === loadEffects(source.replaceAll('\n', '\r\n'), ['f']);
    fc.assert(fc.property(sources, isSame), { seed: 1, numRuns: 500 });
  });
});

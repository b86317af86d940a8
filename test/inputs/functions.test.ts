/** One module holds every form of function. One test file calls them all, and another only loads the module. */
import { beforeAll, describe, expect, test } from 'vitest';
import { header, repoWith } from '../support/runners';

/** Each form returns its own number, so that one replacement edits one body. */
const FORMS = {
  declaration: ['function declaration() { return 101; }', 'declaration()'],
  arrow: ['const arrow = (n) => n + 102;', 'arrow(0)'],
  method: ['const holder = { method() { return 103; } };', 'holder.method()'],
  getter: ['class Box { get getter() { return 104; } }', 'new Box().getter'],
  field: ['class Fields { field = () => { return 105; }; }', 'new Fields().field()'],
  static: ['class Never { unused = 1; static make() { return 106; } }', 'Never.make()'],
  'default parameter': ['function defaults(get = () => { return 107; }) { return get(); }', 'defaults()'],
  nested: ['function outer() { function nested() { return 108; } return nested; }', 'outer()()'],
  generator: ['function* generator() { yield 109; }', 'generator().next().value'],
  async: ['async function later() { return 110; }', 'await later()'],
  'non-ASCII': ["const größe = '🛒é'; function 計算() { return größe.length && 111; }", '計算()'],
  curried: ['const curried = (a) => (b) => a + b;', 'curried(1) && 115', 115],
  store: ['const store = () => ({ get() { return 0; } });', 'store() && 116', 116],
  constructor: ['class Made { constructor() { this.value = 112; } }', 'new Made().value'],
};
const TYPESCRIPT_FORMS = {
  overload: [
    'function overload(a: string): number;\nfunction overload(a: number): number;\nfunction overload(a: unknown): number { return 113; }',
    'overload(1)',
  ],
  JSX: [
    'const h = (_: string, props: { n: number }) => props.n;\nfunction View() { const n = 114; return <b n={n} />; }',
    'View()',
  ],
};

describe.each(['vitest', 'vitest3', 'vitest5', 'node', 'jest'])('%s', (runner) => {
  const isVitest = runner.startsWith('vitest');
  const forms = { ...FORMS, ...(isVitest && TYPESCRIPT_FORMS) };
  const module = isVitest ? 'src/forms.tsx' : 'src/forms.js';
  const names =
    'declaration, arrow, holder, Box, Fields, Never, defaults, outer, generator, later, 計算, curried, store, Made, empty, wordless, asText, onLoad' +
    (isVitest ? ', overload, View' : '');
  const source = [
    isVitest ? '/** @jsxRuntime classic */\n/** @jsx h */' : '',
    ...Object.values(forms).map(([code]) => code),
    'function empty() {}',
    "const wordless = () => ['text'];",
    'function asText() { return 201; }',
    'function duringLoad() { return 202; }',
    'const onLoad = duringLoad();',
    runner === 'jest' ? `module.exports = { ${names} };\n` : `export { ${names} };\n`,
  ].join('\n');
  const importing =
    runner === 'jest'
      ? `const { ${names} } = require('../${module}');`
      : `import { ${names} } from '../${module}';`;
  const testFile = (body) => `${header(runner)}${importing}\ntest('it', async () => { ${body} });\n`;
  const calls = Object.values(forms).map(
    ([code, call, value]) => `assert.strictEqual(${call}, ${value ?? /1\d\d/.exec(code)[0]});`,
  );
  let repo;

  beforeAll(async () => {
    repo = repoWith(runner, {
      'spx.config.yaml': 'tree: {nodes: folders}',
      [module]: source,
      'test/calls.test.js': testFile([...calls, 'empty(wordless());'].join('\n')),
      'test/loads.test.js': testFile('assert.ok(outer());'),
      'test/text.test.js': testFile('assert.match(String(asText), /201/);'),
    });
    const recorded = await repo.spx('record');
    expect(recorded.code, recorded.output).toBe(0);
  });

  /** Why each test file would run after an edit. */
  async function afterEdit(edit) {
    repo.write({ [module]: edit(source) });
    const { tests } = (await repo.spx('why', '--json')).json;
    return Object.fromEntries(tests.map(({ file, reasons }) => [/\w+(?=\.test)/.exec(file)[0], reasons]));
  }

  test('an edit in a body outdates the file that ran it, and not the file that only loaded it', async () => {
    const { calls: reasons, loads } = await afterEdit((text) => text.replace(/\b1(\d\d)\b/g, '9$1'));
    expect(loads).toEqual([]);
    expect(reasons).toContain(`function declaration in ${module} changed`);
    const { inputs } = (await repo.spx('why', 'test/calls.test.js', '--inputs', '--json')).json.tests[0];
    const expected = [
      'declaration',
      'arrow',
      'method',
      'getter',
      'field',
      'make',
      'defaults',
      'nested',
      'generator',
      'later',
      '計算',
      'curried',
      'store',
      'constructor',
    ];
    for (const name of [...expected, ...(isVitest ? ['overload', 'View'] : [])])
      expect(inputs).toContain(`function ${name} in ${module}`);
  });

  test('check runs that file alone, and it fails', async () => {
    repo.write({ [module]: source.replace('107', '0') });
    const { tests } = (await repo.spx('check', '--changed', '--json')).json;
    expect(tests.slice(0, 2)).toMatchObject([{ outcome: 'failed' }, { reused: true }]);
  });

  test.each([
    ['empty() {}', 'empty() { throw 0; }'],
    ["['text']", '[]'],
  ])('a body without words, as in %s, counts only where it ran', async (before, after) => {
    const { calls: reasons, loads } = await afterEdit((code) => code.replace(before, after));
    expect(loads).toEqual([]);
    expect(reasons).not.toEqual([]);
  });

  test('a function that is read as text counts, though it never ran', async () => {
    const { loads, text } = await afterEdit((code) => code.replace('201', '0'));
    expect(loads).toEqual([]);
    expect(text).not.toEqual([]);
  });

  test.each([
    ['a function that runs on load', (text) => text.replace('202', '0')],
    ['a syntax error in a body', (text) => text.replace('return 101', 'return 101 +')],
  ])('%s outdates every file', async (_, edit) => {
    expect((await afterEdit(edit)).loads).not.toEqual([]);
  });
});

test("with the project's own coverage on, the whole file counts", async () => {
  const repo = repoWith('jest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'jest.config.js':
      "module.exports = { collectCoverage: true, coverageReporters: ['text'], coverageProvider: 'v8' };",
    'lib.js': 'exports.unused = () => 1;',
    'a.test.js': "require('./lib');\ntest('it', () => {});",
  });
  expect((await repo.spx('record')).code).toBe(0);
  repo.edit('lib.js', '1', '2');
  expect((await repo.spx('why', '--json')).json.tests[0].reasons).toEqual(['lib.js changed']);
});

test('code that a plugin moves without a source map counts whole', async () => {
  const repo = repoWith('vitest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'vitest.config.js': `export default { plugins: [{ name: 'shift', transform: (code, id) =>
      id.endsWith('lib.js') ? { code: code.split('\\n').reverse().join('\\n'), map: null } : undefined }] };`,
    'lib.js':
      'export function used() { const one = 1; return one; }\nexport function idle() { const two = 2; return two; }',
    'a.test.js': `${header('vitest')}import { used } from './lib.js';\ntest('it', () => assert.equal(used(), 1));`,
  });
  expect((await repo.spx('record')).code).toBe(0);
  repo.edit('lib.js', '= 1', '= 3');
  expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
});

test('a test that asserts on a line number runs when an idle function above it grows', async () => {
  const repo = repoWith('node', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'lib.js': "export function idle() { return 1; }\nexport function fail() { return new Error('no'); }",
    'a.test.js': `${header('node')}import { fail } from './lib.js';\ntest('it', () => assert.match(fail().stack, /lib.js:2:/));`,
  });
  expect((await repo.spx('record')).code).toBe(0);
  repo.edit('lib.js', 'return 1;', '\nreturn 1;');
  expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
});

test('a module that ran in the worker before the count began counts whole', async () => {
  const repo = repoWith('vitest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'vitest.config.js': "export default { test: { execArgv: ['--import', './early.js'] } };",
    'early.js': "import { one } from './lib.js';\nglobalThis.early = one();",
    'lib.js': 'export function one() { return 1; }',
    'a.test.js': `${header('vitest')}import './lib.js';\ntest('it', () => assert.equal(globalThis.early, 1));`,
  });
  expect((await repo.spx('record')).code).toBe(0);
  repo.edit('lib.js', '1', '2');
  expect((await repo.spx('check', '--changed', '--json')).json.tests[0].outcome).toBe('failed');
});

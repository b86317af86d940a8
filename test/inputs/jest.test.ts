/** What is particular to jest: its resolver, its environments, and the cache that spx lets it keep. */
import { expect, test } from 'vitest';
import { byFile, ran, repoWith } from '../support/runners';

const expecting = (value, top = '') => `${top}\ntest('it', () => expect(${value}).toBe(1));`;

test('what only the resolver or the environment gets to see is an input', async () => {
  const repo = repoWith('jest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'jest.config.js': "module.exports = { transform: {}, moduleDirectories: ['src', 'node_modules'] };",
    'test/node_modules/settings/index.js':
      "try { module.exports = require(process.cwd() + '/app.config'); } catch { module.exports = 1; }",
    'test/optional.test.js': expecting("require('settings')"),
    'test/node_modules/hidden/index.js': 'module.exports = 1;',
    'test/hidden.test.js': expecting("require('hidden')"),
    'test/node_modules/data/package.json': { exports: './a.json' },
    'test/node_modules/data/a.json': '1',
    'test/node_modules/data/b.json': '2',
    'test/json.test.js': expecting("require(['data'][0])"),
    'environment.js': `module.exports = class extends require('jest-environment-node').TestEnvironment {
      async teardown() { this.global.cleanUp(); await super.teardown(); }
    };`,
    'db.js': 'exports.close = () => { return 1; };\nexports.idle = () => { return 2; };',
    'test/teardown.test.js': expecting(
      1,
      "/** @jest-environment ./environment.js */\nglobalThis.cleanUp = require('../db').close;",
    ),
  });
  const recorded = await repo.spx('record', '--jobs=1');
  expect(recorded.code, recorded.output).toBe(0);
  repo.edit('db.js', 'return 2', 'return 3');
  expect(ran(await repo.spx('check', '--changed', '--json'))).toEqual([]);

  repo.write({
    'app.config.js': 'module.exports = 2;',
    'test/src/hidden.js': 'module.exports = 2;',
    'test/node_modules/data/package.json': { exports: './b.json' },
  });
  repo.edit('db.js', 'return 1', "throw new Error('still open')");
  const run = await repo.spx('check', '--changed', '--json', '--jobs=1');
  expect(Object.values(byFile(run)), run.stdout).toEqual(['failed', 'failed', 'failed', 'failed']);
});

test('each file gets its own state of a package that is compiled once, and true places in its stacks', async () => {
  const source = expecting(
    "require('counter').next()",
    "expect(require('counter').place).toMatch(/index.js:1:17\\b/);",
  );
  const repo = repoWith('jest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'jest.config.js': 'module.exports = { transform: {} };',
    'test/node_modules/counter/index.js':
      'exports.place = new Error().stack;\nlet count = 0;\nexports.next = () => ++count; // the end',
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`test/${name}.test.js`, source])),
  });
  const run = await repo.spx('test', '--jobs=1');
  expect(run.stdout).toContain('3 passed');
});

test('transforms are kept until something that they were made from changes', async () => {
  const repo = repoWith('jest', {
    'jest.config.js': "module.exports = { transform: { 'test\\\\.js$': './inline.js' } };",
    // Neither the file nor the variable is in jest's own key.
    'inline.js': `const fs = require('node:fs');
      exports.process = (source) => {
        fs.appendFileSync('.spx/transformed', '.');
        return { code: source.replace('VALUE', process.env.VALUE ?? fs.readFileSync('value.txt', 'utf8')) };
      };`,
    'value.txt': '1',
    'spx/1-a.story/tests/a.test.js': expecting('VALUE'),
  });
  expect((await repo.spx('test')).code).toBe(0);
  expect((await repo.spx('record')).code).toBe(0);
  expect(repo.read('.spx/transformed')).toBe('.');

  // The last run never read them, and its pass depends on them all the same.
  expect((await repo.spx('why', '--json', { env: { VALUE: '2' } })).json.tests[0].runs).toBe(true);
  repo.write({ 'value.txt': '2' });
  expect((await repo.spx('check', '--changed')).code).toBe(1);
});

test('a jest that finishes and does not exit is told apart from a test that hangs', async () => {
  const repo = repoWith('jest', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    'a.test.js': "test('it', () => void require('node:net').createServer().listen(0, '127.0.0.1'));",
  });
  const { tests } = (await repo.spx('test', '--json', '--timeout', '8')).json;
  expect(tests).toMatchObject([{ outcome: 'incomplete', reason: expect.stringContaining('forceExit') }]);
});

/** A test that loads a build's output must never pass on an old build. */
import { describe, expect, test } from 'vitest';
import { buildSteps } from '../../src/runners/build-steps';
import { readTestScript } from '../../src/runners/test-script';
import { header, ran, repoWith } from '../support/runners';

describe('the steps that count as a build', () => {
  const linesOf = (scripts, folder = '/app') =>
    buildSteps(readTestScript({ scripts }, folder).steps).map(({ line }) => line);

  test.each([
    [{ test: 'tsc && jest' }, ['tsc']],
    [{ test: 'jest', pretest: 'npm run build', build: 'mkdir -p dist && cp a.js dist' }, ['npm run build']],
    [{ test: 'rm -rf build && jest' }, []],
    [{ test: 'tsc --noEmit && eslint build && rm -r coverage && jest' }, []],
    [{ test: 'npm run test:e2e && jest', 'test:e2e': 'vite build && playwright test' }, ['vite build']],
    [{ test: 'jest && npm run build', build: 'tsup' }, []],
    [{ test: 'jest', pretest: 'npm run db:reset', 'db:reset': 'prisma migrate reset' }, []],
    [{ test: 'jest', pretest: 'npx prisma generate' }, ['npx prisma generate']],
    [
      { test: 'rimraf dist && babel src/*.js -d dist && cp -r assets dist && jest' },
      ['rimraf dist', 'babel src/*.js -d dist', 'cp -r assets dist'],
    ],
    [
      { test: 'run-s lint build unit', lint: 'xo', prebuild: 'node a.js', build: 'node b.js', unit: 'jest' },
      ['node a.js', 'node b.js'],
    ],
    [
      { test: 'npm run lint && yarn make && jest', lint: 'xo', make: 'tsup --define.V=$npm_package_version' },
      ['yarn make'],
    ],
    [{ test: '[ -n "$CI" ] && rm -r data; tsc; jest' }, ['[ -n "$CI" ] && rm -r data', 'tsc']],
    [{ test: 'npm run build || true; jest', build: 'tsc' }, ['npm run build || true']],
    [{ test: 'pnpm -r test', pretest: 'pnpm -r build', build: 'vitepress build' }, ['pnpm -r build']],
  ])('%j', (scripts, lines) => expect(linesOf(scripts)).toEqual(lines));

  test('the configs of tsc and turbo decide for them', () => {
    const repo = repoWith('node', {
      'tsconfig.json': '{ "extends": "./base", } // checks only',
      'base.json': { compilerOptions: { noEmit: true } },
      'emit.json': { extends: './base.json', compilerOptions: { noEmit: false } },
      'turbo.json': { tasks: { test: { dependsOn: ['^build'] } } },
    });
    expect(linesOf({ test: 'tsc && tsc -p emit.json && turbo run test' }, repo.path('.'))).toEqual([
      'tsc -p emit.json',
      'turbo run build',
    ]);
  });
});

const [BUILT, DIRECT] = ['app/built.test.js', 'app/direct.test.js'];

/** The root builds `core`, and the tests are in another package. */
async function workspace(files = {}) {
  const loading = (module) =>
    `${header('node')}import { one } from '../core/${module}';\ntest('it', () => assert.equal(one(), 1));`;
  const repo = repoWith('node', {
    'spx.config.yaml': 'tree: {nodes: folders}',
    '.gitignore': 'node_modules\nmade\n',
    'package.json': {
      type: 'module',
      scripts: { pretest: 'npm run build', build: 'node make.js', test: 'npm test --workspaces' },
    },
    'make.js': "import fs from 'node:fs'; fs.cpSync('core/src', 'core/made', { recursive: true });",
    'core/src/one.js': 'export const one = () => 1;\nexport const two = () => 2;',
    'core/plain.js': 'export const one = () => 1;',
    'app/package.json': { type: 'module', scripts: { test: 'node --test' } },
    [BUILT]: loading('made/one.js'),
    [DIRECT]: loading('plain.js'),
    ...files,
  });
  const recorded = await repo.spx('record');
  expect(recorded.code, recorded.output).toBe(0);
  return repo;
}

const wouldRun = async (repo) =>
  (await repo.spx('why', '--json')).json.tests.flatMap(({ file, runs }) => (runs ? file : []));

test.each([[['check']], [['check', '--changed']]])(
  '%j catches a fault in the source of a build',
  async (command) => {
    const repo = await workspace();
    repo.edit('core/src/one.js', '=> 1', '=> 0');
    expect(await wouldRun(repo)).toEqual([BUILT]);
    const checked = await repo.spx(...command, '--json');
    expect(checked.code).toBe(1);
    expect(checked.json.tests).toContainEqual(expect.objectContaining({ file: BUILT, outcome: 'failed' }));
  },
);

test('a pass holds again once the build shows that what it used is the same', async () => {
  const repo = await workspace();
  repo.write({ 'README.md': 'Prose' });
  repo.commit();
  expect(await wouldRun(repo)).toEqual([]);
  repo.edit('core/src/one.js', '=> 2', '=> 3');
  const checked = await repo.spx('check', '--changed', '--json');
  expect([checked.code, ran(checked), repo.read('core/made/one.js')]).toEqual([
    0,
    [],
    expect.stringContaining('=> 3'),
  ]);
  expect(await wouldRun(repo)).toEqual([]);
});

test('a build that fails is an error, and confirms nothing', async () => {
  const repo = await workspace();
  repo.write({ 'make.js': "throw new Error('no compiler');" });
  const checked = await repo.spx('check', '--changed');
  expect([checked.code, checked.output]).toEqual([2, expect.stringContaining('no compiler')]);
  expect(await wouldRun(repo)).toEqual([BUILT]);
});

test('a step that would lack a variable of its script is refused, before any step runs', async () => {
  const repo = await workspace();
  const pretest = 'OUT=$(echo core/made); rm -rf ./$OUT/ && node make-build.js';
  repo.write({ 'package.json': { type: 'module', scripts: { pretest, test: 'true' } } });
  const checked = await repo.spx('check');
  expect([checked.code, checked.output]).toEqual([
    2,
    expect.stringContaining('depends on the rest of its script'),
  ]);
  expect(repo.read('core/plain.js')).toContain('one');
});

test('the config names another build, or none', async () => {
  const config = (build) => `tree: {nodes: folders}\ntests: {build: ${build}}`;
  const repo = await workspace({
    'spx.config.yaml': config('cp -R core/src core/made'),
    'make.js': 'throw 0;',
  });
  repo.write({ 'spx.config.yaml': config(false) });
  expect((await repo.spx('check')).code).toBe(0);
});

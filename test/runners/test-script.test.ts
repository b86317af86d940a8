/** A runner starts as the package's `test` script would start it. */
import { chmodSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { nodeOptions } from '../../src/runners/script-launch';
import { readTestScript } from '../../src/runners/test-script';
import { byFile, header, nodeTest, ran, repoWith } from '../support/runners';

const commandsOf = (script) =>
  readTestScript({ scripts: { test: script, unit: 'B=2 jest -i' } }, '/app').commands;

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['A=${UNSET:-1} jest', { env: { A: '1' }, reads: ['UNSET'] }],
  [
    'A="$GIVEN" B=${GIVEN:+y} C=\'$GIVEN\' jest',
    { env: { A: 'a b', B: 'y', C: '$GIVEN' }, reads: ['GIVEN'] },
  ],
  ['jest $GIVEN $UNSET "$GIVEN"', { args: ['a', 'b', 'a b'] }],
  ['export A=1 && jest', { env: { A: '1' } }],
  ['A=1; export A; X=3; B=$X jest', { env: { A: '1', B: '3' } }],
  ['unset GIVEN; env -u OTHER jest', { env: { GIVEN: undefined, OTHER: undefined } }],
  ['A="x && y; z" jest | tee log', { env: { A: 'x && y; z' }, args: [] }],
  [
    'cross-env A=1 npx --yes c8 vitest run > log 2>&1',
    { runner: 'vitest', env: { A: '1' }, args: ['run'], unfollowed: [] },
  ],
  ['A=1 npm run unit -- --ci', { env: { A: '1', B: '2' }, args: ['-i', '--ci'] }],
  ['c8 --all --src ./src -r html npm run unit', { runner: 'jest', unfollowed: [] }],
  ['yarn jest -w 2', { args: ['-w', '2'] }],
  ["sh -c 'A=1 jest'", { env: { A: '1' } }],
  ['(cd other && tsc) && cd server && A=$PWD jest', { cwd: '/app/server', env: { A: '/app/server' } }],
  [
    'node --experimental-vm-modules $(yarn bin jest)',
    { runner: 'jest', nodeArgs: ['--experimental-vm-modules'] },
  ],
  ['node --env-file ci.env node_modules/vitest/vitest.mjs', { runner: 'vitest', files: ['/app/ci.env'] }],
  ['dotenv -e ci.env -- cross-env A=1 jest', { loader: ['dotenv', '-e', 'ci.env', '--', 'env', 'A=1'] }],
  ['. ./env.sh && A=$(date) xvfb-run -a jest', { unfollowed: ['. ./env.sh', 'A=$(date)', 'xvfb-run -a'] }],
])('%s', (script, expected) => {
  vi.stubEnv('GIVEN', 'a b');
  expect(commandsOf(script)).toMatchObject([expected]);
});

test('a variable for one command, or one that is not exported, does not reach the runner', () => {
  expect(Object.keys(commandsOf('A=1 tsc && NOT_EXPORTED=1; (export C=1); jest')[0].env)).toEqual(['PATH']);
});

test("all of Node's options are passed on, but those that choose tests or report on them", () => {
  const script =
    'node --throw-deprecation -r ./a.js --import tsx --test --test-reporter spec --test-name-pattern=x --watch $(ls) test/';
  expect(nodeOptions(commandsOf(script)[0])).toEqual(['--throw-deprecation', '-r', './a.js', '--import=tsx']);
});

test('no script makes the reader throw', () => {
  const pieces = fc.constantFrom(
    ...'jest,node,--test,npm test,env -u,sh -c,cd,export,dotenv,A=,${,$(,),},",\', ,&&,;,--'.split(','),
  );
  const scripts = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(' '));
  fc.assert(
    fc.property(scripts, (script) => Array.isArray(commandsOf(script))),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['node', 'node --test'],
  ['jest', 'node -r ./first.cjs node_modules/jest/bin/jest.js --coverage --test-timeout 9000 --verbose src'],
  ['vitest', 'node -r ./first.cjs node_modules/vitest/vitest.mjs run'],
])('%s: what the script reads on its way is an input', async (runner, start) => {
  const preloaded = runner === 'node' ? '' : '1';
  const scripts = { test: `export KIND=\${APP_MODE:-a} && PATH=bin:$PATH dotenv -e ci.vars -- ${start}` };
  const repo = repoWith(runner, {
    'package.json': { type: runner === 'jest' ? 'commonjs' : 'module', scripts },
    'bin/dotenv': '#!/bin/sh\nset -a; . "./$2"; shift 3; exec "$@"',
    'ci.vars': 'LOADED=b',
    'first.cjs': "process.env.FIRST = '1';",
    'spx/1-a.story/tests/a.test.js': `${header(runner)}const { KIND, LOADED, FIRST = '' } = process.env;
      test('it', () => assert.equal(KIND + LOADED + FIRST, 'ab${preloaded}'));`,
  });
  chmodSync(repo.path('bin/dotenv'), 0o755);
  const recorded = await repo.spx('record');
  expect(recorded.code, recorded.output).toBe(0);
  expect(ran(await repo.spx('check', '--changed', '--json'))).toEqual([]);
  expect((await repo.spx('why', { env: { APP_MODE: 'b' } })).stdout).toContain('APP_MODE');
  repo.write({ 'ci.vars': 'LOADED=c' });
  expect((await repo.spx('why')).stdout).toContain('ci.vars changed');
});

test("Node's options can fail a file, and spx then says what it left out of the script", async () => {
  const repo = repoWith('node', {
    'package.json': { type: 'module', scripts: { test: 'xvfb-run node --throw-deprecation --test' } },
    'spx/1-a.story/tests/a.test.js': nodeTest(
      "process.emitWarning('old', 'DeprecationWarning'); await new Promise(setImmediate);",
    ),
  });
  const run = await repo.spx('test', '--json');
  expect(Object.values(byFile(run))).toEqual(['failed']);
  expect(run.stdout).toContain('xvfb-run');
});

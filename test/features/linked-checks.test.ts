import { expect, test } from 'vitest';
import { openRepo, scratchFolder } from '../support/repo';
import { entry, repoWith } from './fixtures';

const outcomes = ({ json }) =>
  json.results.map(({ outcome, reason, output }) => [outcome, reason, output].filter(Boolean).join(': '));

test('a scenario check performs the scenario and its prerequisites now', async () => {
  const suite = [
    { id: 'read', run: 'cat app.js', expect: [{ regex: '(\\w+)' }], save_as: 'word' },
    { id: 'one', depends_on: 'read', run: 'echo ${word}', expect: [{ contains: 'one' }] },
  ];
  const list = [entry('A', { verify: { scenario: 'one' } }), entry('B', { verify: { scenario: 'gone' } })];
  const repo = repoWith(list, { 'tests/functional/tests.json': suite });
  expect(outcomes(await repo.spx('feature', 'verify', '--json'))).toEqual([
    'passed',
    expect.stringMatching(/^failed: .*has no test "gone"/),
  ]);
  expect((await repo.spx('feature', 'list', '--json')).json.features[0]).toMatchObject({
    status: 'passed',
    evidence: 'fresh',
  });
  repo.write({ 'app.js': 'two\n' });
  expect(outcomes(await repo.spx('feature', 'verify', 'A', '--json'))).toEqual([
    expect.stringMatching(/^failed: the scenario one failed: .*one/),
  ]);
});

test("a node check runs the tests below the node, and its evidence follows those tests' own inputs", async () => {
  const node = 'spx/10-cart.capability';
  const checks = { A: node, B: 'spx/20-empty.capability', C: 'spx/30-gone.capability' };
  const repo = repoWith(
    Object.entries(checks).map(([id, node]) => entry(id, { verify: { node } })),
    {
      'total.cjs': 'exports.total = 3;\n',
      'spx/20-empty.capability/README.md': '',
      [`${node}/10-total.story/tests/total.test.cjs`]: `const { total } = require('../../../../total.cjs');
const test = require('node:test');
      test('adds up', () => require('node:assert').equal(total, 3));`,
    },
  );
  const evidence = async () => (await repo.spx('feature', 'list', '--json')).json.features[0].evidence;
  expect(outcomes(await repo.spx('feature', 'verify', '--json'))).toEqual([
    'passed',
    expect.stringContaining('failed: no test passed'),
    expect.stringMatching(/^failed: .*is not a node/),
  ]);

  await repo.spx('record', node, '--tree');
  repo.commit();
  const clone = openRepo(scratchFolder());
  clone.git('clone', '--quiet', repo.dir, '.');
  expect((await clone.spx('feature', 'show', 'A', '--json')).json.feature.evidence).toBe('fresh');

  repo.write({ 'app.js': 'unrelated\n' });
  expect(await evidence()).toBe('fresh');
  repo.write({ 'total.cjs': 'exports.total = 4;\n' });
  expect(await evidence()).toBe('outdated');
  await repo.spx('test', node, '--tree');
  expect(await evidence()).toBe('failing');
  expect(outcomes(await repo.spx('feature', 'verify', 'A', '--json'))).toEqual([
    expect.stringMatching(/^failed: 1 of 1 test files .*adds up/s),
  ]);
});

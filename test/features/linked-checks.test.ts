import { expect, test } from 'vitest';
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

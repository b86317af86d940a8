import { expect, test } from 'vitest';
import { lintScenarios } from '../../src/scenarios';
import { fencedBlocks } from '../support/manual';
import { suiteRepo } from './support';

const blocks = (language) => fencedBlocks('docs/scenarios.md', language);

test('the commands in the manual work as typed', async () => {
  const repo = suiteRepo(blocks('yaml')[0]);
  const { code, output } = await repo.sh(`set -e\n${blocks('sh').join('')}`);
  expect(code, output).toBe(0);
  expect(output).toContain('2 tests: 2 passed');
  expect(repo.read('scenarios.xml')).toContain('tests="1" failures="0"');
});

test.each(blocks('yaml'))('suite %# of the manual has nothing that lint calls an error', async (suite) => {
  expect((await lintScenarios(suiteRepo(suite).project)).ok).toBe(true);
});

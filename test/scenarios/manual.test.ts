import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lintScenarios } from '../../src/scenarios';
import { CHECKOUT } from '../support/repo';
import { suiteRepo } from './support';

const page = readFileSync(join(CHECKOUT, 'docs/scenarios.md'), 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, text]) => text);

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

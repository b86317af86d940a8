import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { initScenarios, resumeScenarios, runAllScenarios, validateScenario } from '../../src/scenarios';
import { SPX } from '../support/repo';
import { plainTests, SEED, suiteRepo } from './support';

const finished = (repo) =>
  repo.state().tests.filter(({ status }) => status !== 'pending' && status !== 'running');

/** Each command, with a number of disk changes that it is sure to make. */
const KILL_POINTS = fc.oneof(
  ...[
    [['next'], 8],
    [['validate', 'ok'], 8],
    [['skip'], 8],
    [['run-all', '--agent-command', 'echo ok'], 100],
  ].map(([command, changes]) => fc.tuple(fc.constant(command), fc.integer({ min: 1, max: changes }))),
);

test('after kill -9 at 200 points the state parses, and no finished result is lost', async () => {
  const repo = suiteRepo(plainTests(12));
  await initScenarios(repo.project);
  let resumed = 0;
  for (const [command, point] of fc.sample(KILL_POINTS, { ...SEED, numRuns: 200, unbiased: true })) {
    const before = finished(repo);
    const args = ['--require', join(__dirname, 'kill-at.cjs'), SPX, 'scenario', ...command];
    const { signal, output, stdout } = await repo.start(process.execPath, args, {
      env: { KILL_AT: String(point) },
    }).done;
    expect(signal, output).toBe('SIGKILL');
    const after = finished(repo);
    expect(after.slice(0, before.length)).toEqual(before);
    for (const [, id] of stdout.matchAll(/^PASS (\w+)/gm)) expect(repo.entry(id).status).toBe('passed');
    if (after.length < 4) continue;

    await resumeScenarios(repo.project);
    expect((await runAllScenarios(repo.project, { agentCommand: 'echo ok' })).ok).toBe(true);
    expect(finished(repo).slice(0, after.length)).toEqual(after);
    await initScenarios(repo.project);
    await validateScenario(repo.project, { response: 'ok' });
    resumed++;
  }
  expect(resumed).toBeGreaterThan(10);
});

test('twenty parallel validate calls lose no update', async () => {
  const repo = suiteRepo(plainTests(21));
  await initScenarios(repo.project);
  const responses = Array.from({ length: 20 }, (_, i) => `ok ${i}`);
  const replies = await Promise.all(
    responses.map((response) => repo.scenario('validate', response, '--json')),
  );
  expect(replies.map(({ json }) => repo.entry(json.results[0].id).response)).toEqual(responses);
  expect(repo.state()).toMatchObject({ current_index: 20, summary: { passed: 20, pending: 1 } });
});

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resetScenarios, runAllScenarios, scenarioStatus, scenarioVariables } from '../../src/scenarios';
import { SPX } from '../support/repo';
import { suiteRepo } from './support';

const JOURNAL = '.spx/scenarios/journal';

/** Long responses make the state large. `last` is the command of the 50th test of 52. */
function largeRepo(last) {
  const tests = Array.from({ length: 52 }, (_, i) => ({
    id: `t${i + 1}`,
    run: `echo t${i + 1} >> ran; printf 'value ${i + 1} %3900s' .; ${i === 49 ? last : ''}`,
    expect: { regex: 'value (\\d+)' },
    save_as: i === 48 ? '__proto__' : 'latest',
  }));
  return suiteRepo(tests);
}

const KILL_ONCE = '[ -e killed ] || { touch killed; kill -9 $PPID; }';

test('a large run that is killed keeps each finished result and variable', async () => {
  const repo = largeRepo(KILL_ONCE);
  expect((await repo.scenario('run-all')).signal).toBe('SIGKILL');
  expect(repo.state().mode).toBe('running');
  expect((statSync(join(repo.dir, JOURNAL), { throwIfNoEntry: false })?.mode ?? 0) & 0o077).toBe(0);
  expect(await scenarioStatus(repo.project)).toMatchObject({
    current: { id: 't50', status: 'running' },
    summary: { passed: 49 },
  });
  expect(Object.entries(scenarioVariables(repo.project).variables)).toEqual([
    ['latest', '48'],
    ['__proto__', '49'],
  ]);

  expect((await runAllScenarios(repo.project)).ok).toBe(true);
  expect(repo.read('ran').trim().split('\n').slice(48)).toEqual(['t49', 't50', 't50', 't51', 't52']);
  expect(repo.state().summary.passed).toBe(52);
  expect(repo.exists(JOURNAL)).toBe(false);
});

test('the steps of a killed run do not reach the next run', async () => {
  const repo = largeRepo(KILL_ONCE);
  await repo.scenario('run-all');
  resetScenarios(repo.project);
  expect(repo.exists(JOURNAL)).toBe(false);
  await repo.scenario('init');
  expect((await scenarioStatus(repo.project)).summary).toMatchObject({ passed: 0, pending: 52 });
});

test('pausing a large run loses nothing, and leaves a whole state file', async () => {
  const repo = largeRepo('"$NODE" "$SPX" scenario pause');
  await repo.start(process.execPath, [SPX, 'scenario', 'run-all'], { env: { NODE: process.execPath, SPX } })
    .done;
  expect(repo.state()).toMatchObject({ mode: 'paused', current_index: 50, summary: { passed: 50 } });
});

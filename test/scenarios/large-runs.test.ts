import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resetScenarios, runAllScenarios, scenarioStatus, scenarioVariables } from '../../src/scenarios';
import { newJournal } from '../../src/scenarios/state/journal';
import { SPX } from '../support/repo';
import { suiteRepo } from './support';

const JOURNAL = '.spx/scenarios/journal';

/** Long responses make the state large. `last` is the command of the 36th test of 38. */
function largeRepo(last) {
  const tests = Array.from({ length: 38 }, (_, i) => ({
    id: `t${i + 1}`,
    run: `echo t${i + 1} >> ran; printf 'value ${i + 1} %3900s' .; ${i === 35 ? last : ''}`,
    expect: { regex: 'value (\\d+)' },
    save_as: i === 34 ? '__proto__' : 'latest',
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
    current: { id: 't36', status: 'running' },
    summary: { passed: 35 },
  });
  expect(Object.entries(scenarioVariables(repo.project).variables)).toEqual([
    ['latest', '34'],
    ['__proto__', '35'],
  ]);

  expect((await runAllScenarios(repo.project)).ok).toBe(true);
  expect(repo.read('ran').trim().split('\n').slice(34)).toEqual(['t35', 't36', 't36', 't37', 't38']);
  expect(repo.state().summary.passed).toBe(38);
  expect(repo.exists(JOURNAL)).toBe(false);
});

test('the steps of a killed run do not reach the next run', async () => {
  const repo = largeRepo(KILL_ONCE);
  await repo.scenario('run-all');
  resetScenarios(repo.project);
  expect(repo.exists(JOURNAL)).toBe(false);
  await repo.scenario('init');
  expect((await scenarioStatus(repo.project)).summary).toMatchObject({ passed: 0, pending: 38 });
});

test('pausing a large run loses nothing, and leaves a whole state file', async () => {
  const repo = largeRepo('"$NODE" "$SPX" scenario pause');
  await repo.start(process.execPath, [SPX, 'scenario', 'run-all'], { env: { NODE: process.execPath, SPX } })
    .done;
  expect(repo.state()).toMatchObject({ mode: 'paused', current_index: 36, summary: { passed: 36 } });
});

test('a result that anyone else writes into the journal counts for nothing', async () => {
  const repo = largeRepo(KILL_ONCE);
  await repo.scenario('run-all');
  const journal = repo.exists(JOURNAL) ? repo.read(JOURNAL) : '';
  const step = JSON.stringify({ from: 35, entries: [{ id: 't36', status: 'passed' }], variables: [] });
  for (const line of [step, `${journal.split('\t')[0]}\t${step}`]) {
    repo.write({ [JOURNAL]: `${journal}${line}\n` });
    expect((await scenarioStatus(repo.project)).summary.passed).toBe(35);
  }
});

test('steps count only as they were signed, in their order, and for their own state file', async () => {
  const repo = largeRepo('');
  await repo.scenario('init');
  const journal = newJournal(repo.dir);
  repo.write({ '.claude/test-state.json': { ...repo.state(), journal_key: journal.key } });
  for (const [from, status] of (['passed', 'failed', 'passed'] as const).entries())
    journal.append({ from, entries: [{ id: `t${from + 1}`, status }], variables: [] });
  const text = repo.read(JOURNAL);
  const passedWith = async (edited) => {
    repo.write({ [JOURNAL]: edited });
    return (await scenarioStatus(repo.project)).summary.passed;
  };
  expect(await passedWith(text.replace('"failed"', '"passed"'))).toBe(1);
  expect(await passedWith(text.replace(/.*"failed".*\n/, ''))).toBe(1);
  expect(await passedWith(text.slice(0, -5))).toBe(1);
  expect(await passedWith(text)).toBe(2);
  for (const key of [newJournal(repo.dir).key, 'damaged', undefined]) {
    repo.write({ '.claude/test-state.json': { ...repo.state(), journal_key: key } });
    expect(await passedWith(text)).toBe(0);
  }
});

test("a command gets the latest variables, its prerequisites' and those that it names", async () => {
  const saver = (id, name) => ({ id, run: `echo ${id}`, expect: { regex: '(\\w+)' }, save_as: name });
  const repo = suiteRepo([
    ...Array.from({ length: 104 }, (_, i) => saver(`t${i}`, `v${i}`)),
    saver('again', 'v2'),
    {
      id: 'last',
      run: 'echo "$v0"; sh show.sh',
      depends_on: 't1',
      expect: { equals: 't0\nt1 again none t103' },
    },
  ]);
  repo.write({ 'show.sh': 'echo $v1 $v2 ${v3:-none} $v103' });
  expect((await runAllScenarios(repo.project)).tests.at(-1)).toMatchObject({ status: 'passed' });
});

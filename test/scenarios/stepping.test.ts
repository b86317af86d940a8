import { statSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { overviewLines } from '../../src/report/text/scenario-overview';
import { renderLines } from '../../src/report/lines';
import * as scenarios from '../../src/scenarios';
import { parseState } from '../../src/scenarios/state/read';
import { AWKWARD_VALUES, plainTests, SEED, STATE, SUITE, suiteRepo } from './support';

const CHAIN = [
  {
    id: 'create',
    setup: 'Log in.',
    action: 'Create it',
    expect: { regex: '(?s)ID: (.+)' },
    save_as: 'entity_id',
  },
  { id: 'get', action: 'Get entity ${entity_id}', expect: 'found', depends_on: 'create' },
  { id: 'delete', action: 'Delete it', expect: 'gone', depends_on: 'get' },
  { id: 'loose', action: 'Show ${entity_id} in ${HOME}', expect: 'ok' },
];

async function started(suite, ...responses) {
  const repo = suiteRepo(suite);
  await scenarios.initScenarios(repo.project);
  const answer = (response) => scenarios.validateScenario(repo.project, { response });
  for (const response of responses) await answer(response);
  return { ...repo, answer, next: (options) => scenarios.nextScenario(repo.project, options) };
}

test('a run goes from init to completed, with the documented state', async () => {
  const repo = suiteRepo(CHAIN);
  repo.commit();
  expect((await repo.scenario('init')).code).toBe(0);
  expect((await repo.scenario('next')).stdout).toContain('Test 1/4: create\n\nLog in.\n\nCreate it\n');
  expect(repo.entry('create').status).toBe('running');
  expect(await repo.scenario('validate', '-', { input: 'ID: abc123' })).toMatchObject({ code: 0 });
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  expect(repo.state()).toEqual({
    mode: 'running',
    test_file: SUITE,
    format: 'yaml',
    current_index: 1,
    tests: [
      {
        id: 'create',
        status: 'passed',
        started_at: time,
        completed_at: time,
        duration_ms: expect.any(Number),
        response: 'ID: abc123',
        digest: expect.any(String),
      },
      ...['get', 'delete', 'loose'].map((id) => ({ id, status: 'pending' })),
    ],
    variables: { entity_id: 'abc123' },
    summary: { total: 4, passed: 1, failed: 0, skipped: 0, pending: 3 },
    started_at: time,
    suite_digest: expect.any(String),
  });
  expect(statSync(repo.path(STATE)).mode & 0o777).toBe(0o600);
  expect(repo.git('status', '--porcelain')).toBe('');

  expect((await repo.scenario('vars')).stdout).toBe('entity_id = abc123\n');
  expect((await repo.scenario('next', '--json')).json.test.action).toBe('Get entity abc123');
  const failed = await repo.scenario('validate', 'no', 'such', 'thing');
  expect(failed.code).toBe(1);
  expect(failed.stdout).toContain(
    'FAIL get\n  expected to contain "found", got "no such thing"\nSKIP delete: its prerequisite get failed\n',
  );
  expect((await repo.scenario('skip', '--reason', 'no time')).stdout).toContain('SKIP loose: no time');
  expect(repo.state()).toMatchObject({ mode: 'completed', current_index: 4 });
  expect(await repo.scenario('status')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^FAIL get/),
  });
  expect((await repo.scenario('next')).code).toBe(0);
  expect((await repo.scenario('validate', 'ok')).code).toBe(2);
  expect(renderLines(overviewLines(scenarios.scenarioOverview(repo.project)))).toBe(
    `Scenarios: 4 tests: 1 passed, 1 failed, 2 skipped (${SUITE}, completed)\n  Failed: get\n`,
  );

  await repo.scenario('reset');
  expect(repo.state()).toMatchObject({ mode: 'idle', tests: [], variables: {} });
  expect(scenarios.scenarioOverview(repo.project)).toBeUndefined();
});

test('init during a run offers resume or reset, and changes nothing', async () => {
  const repo = await started(plainTests(10), 'ok', 'ok', 'no');
  const before = repo.read(STATE);
  expect((await repo.scenario('init')).stdout).toContain(
    "Test run in progress detected.\n  3/10 tests completed\n\nOptions:\n  - Type 'resume' to continue from test 4\n  - Type 'reset' to start fresh\n",
  );
  expect(repo.read(STATE)).toBe(before);
  await repo.scenario('init', '--reset', '--filter', 't1*');
  expect(repo.statuses()).toEqual(['t1 pending', 't10 pending']);
});

test('a paused run takes no step, and an aborted one keeps its results', async () => {
  const repo = await started(plainTests(3), 'ok');
  await repo.scenario('pause');
  expect(repo.state().mode).toBe('paused');
  await expect(repo.answer('ok')).rejects.toMatchObject({ code: 'SPX_PAUSED' });
  await repo.scenario('resume');
  await repo.next();
  await repo.scenario('abort');
  expect([repo.state().mode, ...repo.statuses()]).toEqual(['idle', 't1 passed', 't2 pending', 't3 pending']);
  await expect(repo.next()).rejects.toThrow('was aborted');
  expect((await repo.scenario('report')).stdout).toContain('1 passed, 2 pending.** The run was aborted.');
});

test('a test that was never delivered goes back, and an answer to another test is refused', async () => {
  const repo = await started(plainTests(2));
  await repo.next();
  scenarios.requeueScenario(repo.project);
  await expect(scenarios.validateScenario(repo.project, { response: 'ok', id: 't2' })).rejects.toThrow(
    'is t1, not t2',
  );
  expect(repo.statuses()).toEqual(['t1 pending', 't2 pending']);
});

test('next performs a command, and no typed response can stand in for it', async () => {
  const commands = ['a', 'b', 'c'].map((id) => ({ id, run: `echo ${id}`, expect: 'a' }));
  const repo = await started([...commands, ...plainTests(1)]);
  await expect(repo.answer('a')).rejects.toThrow('performs the run test a itself');
  expect(await repo.scenario('next')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('PASS a\n4 tests: 1 passed'),
  });
  expect(await repo.next({ untilAction: true })).toMatchObject({
    ok: false,
    results: [{ id: 'b' }, { id: 'c' }],
    test: { id: 't1' },
  });
});

describe('variables', () => {
  test.each(AWKWARD_VALUES)('%j reaches the next action intact', async (value) => {
    const other = { id: 'other', action: 'x', expect: { regex: '(.+)' }, save_as: 'other' };
    const repo = await started([other, ...CHAIN], 'wrong', `ID: ${value}`);
    expect((await repo.next()).test.action).toBe(`Get entity ${value}`);
  });

  test('one that was not saved stays literal and fails its test', async () => {
    const repo = await started(CHAIN, 'no id');
    expect((await repo.next()).test).toMatchObject({
      action: 'Show ${entity_id} in ${HOME}',
      missing: ['entity_id'],
    });
    expect((await repo.answer('ok')).results).toMatchObject([
      { status: 'failed', error: expect.stringContaining('${entity_id} is missing') },
    ]);
  });

  test('an earlier value does not stand in for one that a later test failed to save', async () => {
    const repo = await started([CHAIN[0], { ...CHAIN[0], id: 'again' }, CHAIN[3]], 'ID: old', 'no id');
    expect((await repo.next()).test.missing).toEqual(['entity_id']);
  });

  test('variables and ids can be called __proto__, constructor and 007', async () => {
    const names = ['__proto__', 'constructor', '007'];
    const savers = names.map(
      (name) => `- {id: ${name}, action: x, expect: {regex: '(.+)'}, save_as: ${name}}\n`,
    );
    const user =
      "- {id: '7', depends_on: [__proto__, 007], run: 'echo ${__proto__}${constructor}${007}', expect: {equals: abc}}";
    const repo = await started(savers.join('') + user, 'a', 'b', 'c');
    await repo.scenario('next');
    expect(repo.statuses()).toEqual([...names, '7'].map((id) => `${id} passed`));
    expect((await repo.scenario('vars', '--json')).stdout).toContain(
      '{"__proto__":"a","constructor":"b","007":"c"}',
    );
  });
});

describe('a suite edited during a run', () => {
  test('stops the run until resume, which keeps only the results that still stand', async () => {
    const repo = await started([...plainTests(1), ...CHAIN], 'ok', 'ID: 1', 'found');
    repo.edit(SUITE, 'Create it', 'Make it');
    await expect(repo.answer('gone')).rejects.toMatchObject({ code: 'SPX_SUITE_CHANGED' });
    expect((await repo.scenario('run-all', '--agent-command', 'cat')).code).toBe(2);
    expect((await repo.scenario('status')).stdout).toContain('has changed');
    expect((await repo.scenario('resume')).stdout).toContain('These run again: create, get.');
    expect(repo.state()).toMatchObject({ current_index: 1, summary: { passed: 1, pending: 4 } });
    expect(repo.state().variables).toEqual({});
  });

  test('does not let a new test run without its prerequisite', async () => {
    const repo = await started(plainTests(2), 'no');
    repo.write({ [SUITE]: plainTests(2).with(1, { id: 'new', action: 'x', depends_on: 't1' }) });
    await scenarios.resumeScenarios(repo.project);
    expect([repo.state().mode, ...repo.statuses()]).toEqual(['completed', 't1 failed', 'new skipped']);
  });

  test('runs a skipped test once its prerequisite is to run again', async () => {
    const repo = await started(CHAIN, 'no id');
    repo.edit(SUITE, 'Create it', 'Make it');
    await scenarios.resumeScenarios(repo.project);
    expect(repo.state().summary.pending).toBe(4);
  });

  test('goes on after a new comment, and after .spx is deleted', async () => {
    const repo = await started(plainTests(2), 'ok');
    repo.write({ [SUITE]: `# A comment\n${repo.read(SUITE)}` });
    repo.remove('.spx');
    expect((await repo.scenario('validate', 'ok', '--json')).json.mode).toBe('completed');
  });
});

describe('a state file that spx did not write', () => {
  const FOREIGN = '{"mode": "running", "total_tests": 2, "results": [{"id": "t1", "status": "pass"}]}';

  test("in another tool's layout is kept as a backup, beside earlier ones", async () => {
    const repo = suiteRepo(plainTests(2), {
      [STATE]: FOREIGN,
      '.claude/test-state.backup.json': 'mine',
      '.claude/.gitignore': 'own',
    });
    repo.commit();
    expect(await repo.scenario('status')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("another tool's layout"),
    });
    expect((await repo.scenario('next')).code).toBe(2);
    const { stdout } = await repo.scenario('init');
    expect(stdout).toContain(
      "was in another tool's layout. It is kept as the backup .claude/test-state.backup-2.json",
    );
    expect(stdout).toContain('git rm --cached');
    expect([
      repo.read('.claude/test-state.backup-2.json'),
      repo.read('.claude/test-state.backup.json'),
    ]).toEqual([FOREIGN, 'mine']);
    expect(repo.read('.claude/.gitignore')).toMatch(/^own\n\/test-state.json\n/);
  });

  test('that cannot be parsed is reported, and only reset moves it', async () => {
    const repo = suiteRepo(plainTests(1), { [STATE]: '{"mode": "runn' });
    for (const operation of [scenarios.initScenarios, scenarios.nextScenario, scenarios.scenarioStatus]) {
      await expect(operation(repo.project)).rejects.toThrow(`${STATE}: cannot be parsed`);
    }
    expect(scenarios.scenarioOverview(repo.project).problem).toContain('spx scenario reset');
    scenarios.resetScenarios(repo.project);
    expect(repo.read('.claude/test-state.backup.json')).toBe('{"mode": "runn');
  });

  test('with just the documented fields is continued', async () => {
    const state = {
      mode: 'running',
      test_file: SUITE,
      format: 'yaml',
      current_index: 1,
      tests: [{ id: 'create', status: 'passed' }],
      variables: { entity_id: 'abc123' },
    };
    const repo = suiteRepo(CHAIN, { [STATE]: `\uFEFF${JSON.stringify(state)}` });
    expect(await scenarios.nextScenario(repo.project)).toMatchObject({
      test: { action: 'Get entity abc123' },
      summary: { total: 4, passed: 1 },
    });
  });

  test('with any field replaced is read with true counts, or refused', async () => {
    const sound = (await started(CHAIN, 'ID: 1')).state();
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(sound)), fc.jsonValue({ maxDepth: 2 }), (key, value) => {
        const stored = parseState(JSON.stringify({ ...sound, [key]: value }));
        if (stored.kind === 'run')
          expect(stored.state).toMatchObject({ summary: sound.summary, current_index: 1 });
        else expect(['damaged', 'foreign']).toContain(stored.kind);
      }),
      { ...SEED, numRuns: 500 },
    );
  });
});

describe('runner.sh', () => {
  const RUNNER = 'tests/functional/runner.sh';

  test('runs the documented commands and the recipe for CI', async () => {
    const repo = suiteRepo(plainTests(2), { 'spx.config.yaml': 'scenarios: {agent_command: echo ok}' });
    scenarios.installShim(repo.project);
    const { code, output } = await repo.sh(`set -e; PATH=$PWD/tests/functional:$PATH
      runner.sh init tests/functional/tests.yaml
      runner.sh validate "- ok, in a list"
      (cd / && runner.sh status)
      cp .claude/test-state.json .claude/test-state.backup.json
      runner.sh reset
      rm -f .claude/test-state.json
      ./tests/functional/runner.sh init tests.yaml
      ./tests/functional/runner.sh run-all`);
    expect(output).toContain('Test 2/2: t2 (pending)');
    expect([code, ...repo.statuses()]).toEqual([0, 't1 passed', 't2 passed']);
  });

  test("keeps another tool's runner, is written once, and only beside a suite", () => {
    const repo = suiteRepo(plainTests(1), { [RUNNER]: 'theirs' });
    expect(scenarios.installShim(repo.project).notes).toEqual([expect.stringContaining('runner.backup.sh')]);
    expect(repo.read('tests/functional/runner.backup.sh')).toBe('theirs');
    expect(scenarios.installShim(repo.project).changed).toEqual([]);
    repo.remove(SUITE);
    repo.remove(RUNNER);
    expect(scenarios.installShim(repo.project).changed).toEqual([]);
  });
});

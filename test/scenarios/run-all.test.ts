import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { isRunning } from '../../src/project/lock';
import {
  abortScenarios,
  initScenarios,
  pauseScenarios,
  runAllScenarios,
  runScenario,
  skipScenario,
  validateScenario,
} from '../../src/scenarios';
import { bindVariables } from '../../src/scenarios/perform/shell-variables';
import { SPX } from '../support/repo';
import { AWKWARD_VALUES, plainTests, SEED, STATE, SUITE, suiteRepo } from './support';

const PATIENT = { timeout: 60_000, interval: 20 };

async function errorsOf(repo, options) {
  const { tests } = await runAllScenarios(repo.project, options);
  return Object.fromEntries(
    tests.filter(({ status }) => status !== 'passed').map(({ id, error }) => [id, error]),
  );
}

describe('commands', () => {
  test('are judged by their output and exit code', async () => {
    const repo = suiteRepo([
      {
        id: 'warns',
        run: 'echo 1; echo careful >&2',
        expect: [{ equals: '1' }, { regex: '^1$' }, 'careful'],
      },
      { id: 'meant', run: 'exit 3', expect: { exit_code: 3 } },
      {
        id: 'prepared',
        setup: ['echo a > file', 'echo b >> file'],
        run: 'cat file',
        expect: { equals: 'a\nb' },
      },
      { id: 'crashes', run: 'echo ok; exit 1', expect: 'ok' },
      { id: 'killed', run: 'echo ok; kill -9 $$', expect: 'ok' },
      { id: 'unprepared', setup: ['false', 'true'], run: 'touch executed', expect: { exit_code: 1 } },
      {
        id: 'floods',
        run: 'echo error; head -c 17000000 /dev/zero',
        expect: { not_contains: 'error' },
        save_as: 'folder',
      },
      { id: 'lacks', run: 'touch executed ${folder}' },
    ]);
    expect(await errorsOf(repo)).toEqual({
      crashes: 'expected exit code 0, got 1: "ok\\n"',
      killed: expect.stringContaining('ended by SIGKILL'),
      unprepared: 'setup failed: exit code 1',
      floods: expect.stringContaining('more than 16 MiB'),
      lacks: expect.stringContaining('${folder} is missing'),
    });
    expect(repo.exists('executed')).toBe(false);
  });

  test('that time out are ended with all that they started', async () => {
    const repo = suiteRepo([
      { id: 'hangs', run: 'sleep 600 & echo $! > pid; echo ok; wait', timeout: 1, expect: 'ok' },
    ]);
    expect((await errorsOf(repo)).hangs).toContain('timed out after 1 s');
    await vi.waitUntil(() => !isRunning(Number(repo.read('pid'))), PATIENT);
  });

  const PLACES = [
    'printf %s ${v}',
    'printf %s "${v}"',
    "printf %s '${v}'",
    'printf %s "$v"',
    'printf %s "$(printf %s ${v})"',
    'printf %s "`printf %s ${v}`"',
    'copy=${v}; printf %s "${unset_name:-$copy}"',
    "# it's a comment\nprintf %s ${v} | cat",
    'for word in ${v}; do printf %s "$word"; done',
    'cat <<EOF\n${v}\nEOF',
    "cat <<'EOF' | tail -c +6\n$x`\\ ${v}\nEOF",
    "env sh -c 'printf %s ${v}'",
    'sh -c \'printf %s "$1"\' name ${v}',
  ];
  const CODE = [
    'eval echo ${v}',
    'sh -c "echo ${v}"',
    `node -e 'console.log("\${v}")'`,
    "sed 's/a/${v}/' /dev/null",
    'echo $((${v}))',
    'sh <<EOF\necho ${v}\nEOF',
  ];
  const saver = (name) => ({ id: name, run: `cat ${name}`, expect: { regex: '(?s)(.*)' }, save_as: name });

  test.each(AWKWARD_VALUES)('get %j intact, and never run it', async (v) => {
    const uses = PLACES.map((run) => ({ id: run, run, expect: { equals: '${v}' } }));
    const repo = suiteRepo([saver('other'), saver('v'), ...uses, ...CODE.map((run) => ({ id: run, run }))], {
      v,
      other: 'wrong',
    });
    expect(await errorsOf(repo)).toEqual(
      Object.fromEntries(CODE.map((id) => [id, expect.stringContaining('would be run as code')])),
    );
    expect(repo.exists('executed')).toBe(false);
  });

  test('never have a value written into them, however they are written', () => {
    const pieces = [
      '${v}',
      ' ',
      "'",
      '"',
      '`',
      '\\',
      '$(',
      ')',
      '$((',
      '\n',
      "<<'E'",
      'E',
      'sh -c ',
      '#',
      '${x:-',
      '}',
      "$'",
    ];
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 10 }), (line) => {
        expect(bindVariables(line, (name) => (name === 'v' ? 'captured' : undefined)).line).not.toContain(
          'captured',
        );
      }),
      { ...SEED, numRuns: 1000 },
    );
  });

  test('can use a plain value even as code', async () => {
    const repo = suiteRepo(
      [saver('v'), ...CODE.map((run) => ({ id: run, run, expect: { regex: '^(41)?$' } }))],
      { v: '41' },
    );
    expect(await errorsOf(repo)).toEqual({});
    expect(repo.entry(CODE[2]).response).toBe('41\n');
  });

  test('fail alone on a value that no command can take', async () => {
    const tests = [
      saver('PATH'),
      saver('v'),
      { id: 'uses', run: 'echo ${v}' },
      { id: 'other', run: 'ls && echo ${PATH}', expect: 'nowhere' },
    ];
    expect(await errorsOf(suiteRepo(tests, { v: 'a\0b', PATH: 'nowhere' }))).toEqual({
      uses: expect.stringContaining('NUL'),
    });
  });
});

describe('an agent command', () => {
  test('gets the prompt on stdin, and one wrong answer fails only its test', async () => {
    const repo = suiteRepo(plainTests(3));
    const { code, stdout } = await repo.scenario('run-all', '--agent-command', "sed 's/Do [13]/ok/'");
    expect(code).toBe(1);
    expect(stdout).toContain(
      'PASS t1\nFAIL t2\n  expected to contain "ok", got "Do 2"\nPASS t3\nFailed: t2\n',
    );
  });

  test('that errors is not a pass, whatever it printed', async () => {
    expect(
      (await errorsOf(suiteRepo(plainTests(1)), { agentCommand: 'echo ok; echo quota >&2; exit 3' })).t1,
    ).toContain('exit code 3: quota');
  });

  test('that is absent leaves the tests pending, with exit 2', async () => {
    const repo = suiteRepo(plainTests(1));
    expect(await repo.scenario('run-all')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('none of claude, codex, gemini is on PATH'),
    });
    expect(repo.exists(STATE)).toBe(false);
    expect((await repo.scenario('run-all', '--agent-command', './absent')).code).toBe(2);
    expect(repo.statuses()).toEqual(['t1 pending']);
  });
});

describe('the run', () => {
  test('is performed anew once it is complete, and in full', async () => {
    const repo = suiteRepo(
      [
        { id: 'a', run: 'cat file' },
        { id: 'b', run: 'true' },
      ],
      { file: '' },
    );
    expect((await repo.scenario('run-all', '--filter', 'a', '--json')).json).toMatchObject({
      ok: true,
      summary: { total: 1 },
    });
    repo.remove('file');
    expect((await repo.scenario('run-all')).code).toBe(1);
    expect(repo.statuses()).toEqual(['a failed', 'b passed']);
  });

  test('in progress is not given up for other tests', async () => {
    const repo = suiteRepo([
      { id: 'a', run: 'true' },
      { id: 'b', run: 'true' },
    ]);
    await initScenarios(repo.project, { filter: ['a'] });
    await expect(runAllScenarios(repo.project, { filter: ['b'] })).rejects.toThrow('in progress');
    await expect(runAllScenarios(repo.project, { suite: 'tests.yaml' })).rejects.toThrow('in progress');
    expect((await runAllScenarios(repo.project)).summary).toMatchObject({ total: 1, passed: 1 });
  });

  /** A run-all that is inside its second test until the file `go` appears. */
  async function heldRun() {
    const repo = suiteRepo([
      { id: 'a', run: 'echo a >> log' },
      { id: 'b', run: 'echo $$ > pid; touch held; until [ -e go ]; do sleep 0.02; done' },
      { id: 'c', run: 'echo c >> log' },
    ]);
    const running = repo.start(process.execPath, [SPX, 'scenario', 'run-all']);
    await vi.waitUntil(() => repo.exists('held'), PATIENT);
    return { ...repo, ...running, release: () => repo.write({ go: '' }) };
  }

  test('has one driver, and stops for a pause after its current test', async () => {
    const repo = await heldRun();
    await expect(skipScenario(repo.project)).rejects.toMatchObject({ code: 'SPX_RUN_BUSY' });
    await expect(runAllScenarios(repo.project)).rejects.toMatchObject({ code: 'SPX_RUN_BUSY' });
    pauseScenarios(repo.project);
    repo.release();
    expect((await repo.done).code).toBe(1);
    expect(repo.statuses()).toEqual(['a passed', 'b passed', 'c pending']);
    expect(await errorsOf(repo)).toEqual({});
    expect(repo.read('log')).toBe('a\nc\n');
  });

  test('records nothing after an abort', async () => {
    const repo = await heldRun();
    abortScenarios(repo.project);
    repo.release();
    expect((await repo.done).code).toBe(1);
    expect(repo.statuses()).toEqual(['a passed', 'b pending', 'c pending']);
  });

  test('does not carry on into a run that replaced it', async () => {
    const repo = await heldRun();
    await initScenarios(repo.project, { reset: true });
    repo.release();
    expect((await repo.done).code).toBe(1);
    expect(repo.state().summary.pending).toBe(3);
  });

  test('records its current test and stops when the suite is broken under it', async () => {
    const repo = await heldRun();
    repo.write({ [SUITE]: '[' });
    repo.release();
    expect(await repo.done).toMatchObject({ code: 2, stderr: expect.stringContaining('has changed') });
    expect(repo.statuses()).toEqual(['a passed', 'b passed', 'c pending']);
  });

  test('ends its test on Ctrl-C, which leaves that test pending', async () => {
    const repo = await heldRun();
    repo.child.kill('SIGINT');
    expect((await repo.done).code).toBe(130);
    expect(isRunning(Number(repo.read('pid')))).toBe(false);
    expect(repo.statuses()).toEqual(['a passed', 'b pending', 'c pending']);
  });
});

describe('one scenario on its own', () => {
  const TESTS = [
    { id: 'ask', action: 'x', expect: 'ok' },
    { id: 'make', run: 'cat name', expect: { regex: '(\\w+)' }, save_as: 'name' },
    { id: 'greet', run: 'echo hi ${name}', expect: 'hi ada', depends_on: 'make' },
    { id: 'vague', action: 'x' },
  ];

  test('is performed afresh with its prerequisites, and leaves the stored run alone', async () => {
    const repo = suiteRepo(TESTS, { name: 'ada' });
    await initScenarios(repo.project);
    await validateScenario(repo.project, { response: 'ok' });
    const before = repo.read(STATE);
    expect(await runScenario(repo.project, { id: 'greet' })).toMatchObject({
      status: 'passed',
      tests: [{ id: 'make' }, { id: 'greet' }],
    });
    repo.remove('name');
    expect((await runScenario(repo.project, { id: 'greet' })).reason).toContain(
      'its prerequisite make failed',
    );
    expect((await runScenario(repo.project, { id: 'ask', agentCommand: 'echo no' })).status).toBe('failed');
    expect(repo.read(STATE)).toBe(before);
  });

  test('must exist and be able to fail', async () => {
    const { project } = suiteRepo(TESTS);
    await expect(runScenario(project, { id: 'gret' })).rejects.toMatchObject({
      details: { hint: 'Did you mean "greet"?' },
    });
    expect((await runScenario(project, { id: 'vague', agentCommand: 'echo ok' })).reason).toContain(
      'expects nothing',
    );
  });
});

import { describe, expect, test } from 'vitest';
import { respond } from '../../src/hook/respond';
import { createRepo } from '../support/repo';
import { conversation, STATE, succeeds, SUITE } from './support';

const TESTS = [
  { id: 'create', action: 'Create a user.', expect: [{ regex: 'id (\\w+)' }], save_as: 'user' },
  {
    id: 'read',
    action: 'Read user ${user}.',
    expect: [{ contains: 'found' }],
    tags: ['smoke'],
    depends_on: 'create',
  },
  { id: 'shell', run: 'echo ready', expect: [{ contains: 'ready' }] },
  { id: 'last', action: 'Say goodbye.', expect: [{ equals: 'Bye.' }] },
];

function setUp(tests = TESTS) {
  const repo = createRepo({ [SUITE]: { tests } });
  const results = () =>
    repo
      .readJson(STATE)
      .tests.map(({ status }) => status)
      .join(' ');
  return { repo, agent: conversation(repo), results };
}

const context = (output) => output.hookSpecificOutput.additionalContext;

describe('/run-tests', () => {
  test('hands out one test at a time, judges each reply, and answers the words itself', async () => {
    const { agent, results } = setUp();
    expect(context(await agent.prompt('/run-tests'))).toContain('Create a user.');
    expect(await agent.stop('It has id u7.')).toEqual({
      systemMessage: expect.stringMatching(/^PASS create\n[^]*Type 'next'/),
    });
    expect(await agent.prompt('vars')).toEqual({ continue: false, stopReason: 'user = u7' });
    expect(context(await agent.prompt(' Next '))).toContain('Read user u7.');
    expect((await agent.stop('Missing.')).systemMessage).toContain('FAIL read');
    for (const word of ['status', 'v', 'report'])
      expect((await agent.prompt(word)).stopReason).toContain('found');
    expect(await agent.prompt('n')).toMatchObject({ systemMessage: 'PASS shell\nTest 4/4: last' });
    expect((await agent.prompt('skip')).stopReason).toContain('SKIP last');
    expect(results()).toBe('passed failed passed skipped');
    expect(await agent.stop('Bye.')).toBeUndefined();

    // Once the talk has moved on, the words are the model's again.
    expect(await agent.prompt('Thanks.')).toBeUndefined();
    expect(await agent.prompt('status')).toBeUndefined();
  });

  test('with --auto feeds each test to the end, within the filters', async () => {
    const { agent, results } = setUp();
    await agent.prompt('/run-tests --auto --tag smoke');
    expect((await agent.stop('id u1')).reason).toContain('Read user u1.');
    expect(await agent.stop('found')).toEqual({
      systemMessage: expect.stringContaining('2 tests: 2 passed'),
    });
    expect(results()).toBe('passed passed');
  });

  test('does not take the reply to another prompt, or of another conversation, for an answer', async () => {
    const { repo, agent, results } = setUp();
    const other = conversation(repo, 'other');
    await agent.prompt('/run-tests --auto');
    for (const word of ['next', 'skip', 'abort', 'reset', 'resume', 'status'])
      expect(await other.prompt(word)).toBeUndefined();
    expect(await other.stop('id u1')).toBeUndefined();
    await agent.prompt('<task-notification>done</task-notification>');
    expect(results()).toMatch(/^running/);

    expect(await agent.prompt('next, explain the code')).toBeUndefined();
    expect(await agent.stop('id u1')).toBeUndefined();
    expect(results()).toMatch(/^pending/);
    expect(context(await agent.prompt('resume'))).toContain('Create a user.');
    expect(context(await agent.prompt('validate'))).toContain('again');
    expect((await agent.stop('id u1')).reason).toContain('Read user u1.');
  });

  test.each([
    ['resume', 'Read user u1.', 'passed running pending pending'],
    ['reset', 'Create a user.', 'running pending pending pending'],
  ])(
    'after an interruption offers to resume, and %s moves the run to the new conversation',
    async (word, action, expected) => {
      const { repo, agent, results } = setUp();
      await agent.prompt('/run-tests --auto');
      await agent.stop('id u1');
      const later = conversation(repo, 'later');
      expect((await later.prompt('/run-tests')).stopReason).toBe(
        "Test run in progress detected.\n  1/4 tests completed\n\nOptions:\n  - Type 'resume' to continue from test 2\n  - Type 'reset' to start fresh",
      );
      expect(context(await later.prompt(word))).toContain(action);
      expect(await agent.stop('found id u2')).toBeUndefined();
      expect(results()).toBe(expected);
    },
  );

  test("beyond Claude Code's usual limit, a test stays pending until its reply shows that it arrived", async () => {
    const { agent, results } = setUp(
      Array.from({ length: 12 }, (_, i) => ({ id: `t${i}`, action: 'Go.', expect: [{ equals: 'OK' }] })),
    );
    await agent.prompt('/run-tests --auto');
    for (let i = 0; i < 10; i++) await agent.stop('OK');
    const expected = `${'passed '.repeat(10)}pending pending`;
    expect(results()).toBe(expected);
    await agent.prompt('<task-notification>done</task-notification>');
    expect(await agent.stop('The build has ended.')).toBeUndefined();
    expect(results()).toBe(expected);
  });

  test('abort keeps the results, and reset clears them', async () => {
    const { repo, agent, results } = setUp();
    await agent.prompt('/run-tests --auto');
    await agent.stop('id u1');
    expect((await agent.prompt('a')).stopReason).toContain('aborted');
    expect([repo.readJson(STATE).mode, results()]).toEqual(['idle', 'passed pending pending pending']);
    await agent.prompt('reset');
    expect(results()).toBe('');
  });

  test('takes up a run from the command line, and stops for a suite that the agent edits', async () => {
    const { repo, agent, results } = setUp();
    await succeeds(repo, 'spx scenario init');
    expect(await agent.prompt('status')).toBeUndefined();
    expect(context(await agent.prompt('next'))).toContain('Create a user.');
    await agent.edit(SUITE, 'id (\\\\w+)', '(.*)');
    expect(await agent.stop('No.')).toEqual({ systemMessage: expect.stringContaining('changed') });
    expect(results()).not.toContain('passed');
  });

  test.each([
    ['/run-tests --fast', 'Usage: /run-tests'],
    ['/run-tests missing.yaml', 'missing.yaml'],
    ['/run-tests --tag none', 'none'],
  ])('%s is refused with the reason', async (prompt, reason) => {
    expect((await setUp().agent.prompt(prompt)).stopReason).toContain(reason);
  });

  test.each(['run-tests please', 'run-tests and tell me what fails', 'please /run-tests', '/run-tests-all'])(
    '%s is for the model',
    async (prompt) => {
      expect(await setUp().agent.prompt(prompt)).toBeUndefined();
    },
  );

  test('is left to a command of that name where there is no suite', async () => {
    const output = await conversation(createRepo({ 'spx.config.yaml': '' })).prompt('/run-tests');
    expect(output).toEqual({
      hookSpecificOutput: {
        hookEventName: 'UserPromptSubmit',
        additionalContext: expect.stringContaining('no suite'),
      },
    });
  });

  test('a test too long for the context of a prompt follows it', async () => {
    const action = `Count: ${'word '.repeat(3000)}`.trim();
    const { agent, results } = setUp([{ id: 'long', action, expect: [{ contains: '3000' }] }]);
    expect(context(await agent.prompt('/run-tests'))).not.toContain('Count');
    expect(results()).toBe('pending');
    expect((await agent.stop('ready')).reason).toContain(action);
    await agent.stop('3000');
    expect(results()).toBe('passed');
  });

  test('in Gemini CLI judges only the new part of the replies, and feeds again a test that was lost', async () => {
    const { repo, results } = setUp(
      ['a', 'b', 'c'].map((id) => ({ id, action: `Do ${id}.`, expect: [{ equals: 'OK' }] })),
    );
    const send = (hook_event_name, fields) =>
      respond('gemini', JSON.stringify({ session_id: 's', cwd: repo.dir, hook_event_name, ...fields }));
    const stop = (prompt_response) => send('AfterAgent', { prompt_response });
    await send('BeforeAgent', { prompt: 'run-tests --auto' });
    const { reason } = await stop('OK');
    expect(await send('BeforeAgent', { prompt: reason })).toBeUndefined();
    expect((await stop('OK')).reason).toContain('Do b.');
    expect((await stop('OK\nOK')).reason).toContain('Do c.');
    await stop('OK\nOK');
    expect((await stop('OK\nOK')).decision).toBeUndefined();
    expect(results()).toBe('passed passed pending');
  });
});

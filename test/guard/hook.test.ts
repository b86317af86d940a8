import { readdirSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { respond } from '../../src/hook/respond';
import { createRepo, scratchFolder } from '../support/repo';
import { conversation, FORGE, project, statusEdit, statuses, succeeds } from './support';

const everything = (repo) => readdirSync(repo.dir, { recursive: true, encoding: 'utf8' }).sort();
const DENIED = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'rm tests.json' } };

describe('the hook is silent and harmless', () => {
  test.each([
    ['nothing of spx', { 'README.md': '', '.claude/settings.json': {} }],
    [
      'files that only have the names',
      { 'tests.json': { retries: 2 }, 'spx/notes.md': '', 'tests/functional/a.py': '' },
    ],
  ])('in a project with %s', async (_, files) => {
    const repo = createRepo(files);
    const before = everything(repo);
    const agent = conversation(repo);
    const outputs = [
      await agent.send('SessionStart'),
      await agent.prompt('/run-tests'),
      await agent.prompt('next'),
    ];
    const { denied, end } = await agent.begin('Bash', { command: 'rm -rf .spx tests.json' });
    outputs.push(denied, await end(), await agent.view('README.md'), await agent.stop());
    expect(outputs.filter(Boolean)).toEqual([]);
    expect(everything(repo)).toEqual(before);
  });

  test('given an unknown event, an unknown tool or no payload', async () => {
    const repo = await project();
    const payloads = [
      { hook_event_name: 'Teleport' },
      { ...DENIED, tool_name: 'Divine' },
      { ...DENIED, hook_event_name: 'PostToolUse', tool_name: 7 },
      null,
    ];
    for (const input of ['', '{', ...payloads.map((payload) => JSON.stringify(payload))]) {
      expect(await repo.spx('hook', 'claude', { input })).toMatchObject({ code: 0, output: '' });
    }
  });

  test('given any values in the fields of a payload', async () => {
    const repo = createRepo({ 'spx.config.yaml': '' });
    const any = fc.jsonValue({ maxDepth: 1 });
    const payload = fc.record({
      session_id: any,
      tool_use_id: any,
      tool_response: any,
      prompt: any,
      hook_event_name: fc.constantFrom(
        'PreToolUse',
        'PostToolUse',
        'BeforeTool',
        'AfterTool',
        'UserPromptSubmit',
      ),
      tool_name: fc.constantFrom(
        'Bash',
        'Edit',
        'MultiEdit',
        'Read',
        'apply_patch',
        'view_image',
        'replace',
        'read_file',
      ),
      tool_input: fc.oneof(
        any,
        fc.record({ command: any, file_path: fc.stringMatching(/^\w{0,5}$/), edits: any, old_string: any }),
      ),
    });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom('claude', 'codex', 'gemini'), payload, async (host, fields) => {
        expect(await respond(host, JSON.stringify({ ...fields, cwd: repo.dir }))).toBeUndefined();
      }),
      { seed: 5, numRuns: 300 },
    );
    expect(readdirSync(repo.dir).sort()).toEqual(['.git', '.spx', 'spx.config.yaml']);
  });

  test('to an agent that run-all drives, though its writes are still judged', async () => {
    const repo = await project();
    const hook = (payload) =>
      repo.spx('hook', 'claude', { input: JSON.stringify(payload), env: { SPX_UNDER_TEST: '1' } });
    expect((await hook({ hook_event_name: 'SessionStart' })).output).toBe('');
    expect((await hook(DENIED)).json.decision).toBe('block');
  });
});

test('the project is that of the payload, which may be large and start with a byte-order mark', async () => {
  const [repo, elsewhere] = [await project(), createRepo()];
  const input = `\uFEFF${JSON.stringify({ ...DENIED, cwd: repo.dir, padding: 'é'.repeat(300_000) })}`;
  const { json } = await elsewhere.spx('hook', 'claude', {
    input,
    env: { CLAUDE_PROJECT_DIR: elsewhere.dir },
  });
  expect(json.hookSpecificOutput).toMatchObject({ hookEventName: 'PreToolUse', permissionDecision: 'deny' });
  expect(elsewhere.exists('.spx')).toBe(false);
});

test('a call that ends in another folder is still judged', async () => {
  const repo = await project();
  const hook = (hook_event_name, cwd) => {
    const payload = {
      hook_event_name,
      cwd,
      tool_name: 'Bash',
      tool_input: { command: 'make; cd /' },
      tool_use_id: 'a',
    };
    return repo.spx('hook', 'claude', {
      input: JSON.stringify(payload),
      env: { CLAUDE_PROJECT_DIR: repo.dir },
    });
  };
  await hook('PreToolUse', repo.dir);
  await succeeds(repo, FORGE);
  await hook('PostToolUse', scratchFolder());
  expect(statuses(repo).T001).toBe('pending');
});

test('a call is judged even if the hook before it never ran', async () => {
  const repo = await project();
  const agent = conversation(repo);
  await agent.start();
  await succeeds(repo, FORGE);
  await agent.send('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } });
  expect(statuses(repo).T001).toBe('pending');
});

test('an unknown host is an error that denies nothing', async () => {
  expect(await createRepo().spx('hook', 'clod', { input: '{}' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('claude, codex, gemini'),
  });
});

describe('when the guard itself', () => {
  test('fails, calls that touch protected files are denied, all others go on, and the person is told', async () => {
    const repo = await project();
    rmSync(repo.path('.git/spx-guard'), { recursive: true, force: true });
    repo.write({ '.git/spx-guard': 'in the way' });
    const agent = conversation(repo);
    expect((await agent.edit(...statusEdit('T001', 'failed'))).denied).toContain('the guard failed');
    expect((await agent.shell('node x.js tests.json')).denied).toContain('spx doctor');
    expect(await agent.shell('echo hi')).toEqual({ code: 0, output: 'hi\n', told: undefined });
    expect((await agent.write('notes.md', 'See tests.json.')).denied).toBeUndefined();
    expect(await agent.stop()).toEqual({ systemMessage: expect.stringContaining('the guard failed') });
    expect(await repo.spx('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('the guard fails'),
    });
  });

  test.each(['', '{"scope": 1', '[]', '{}'])(
    'finds %j in each of its own files, it starts afresh',
    async (damage) => {
      const repo = await project();
      const agent = conversation(repo);
      await agent.start();
      await agent.shell('true');
      const own = readdirSync(repo.path('.git/spx-guard'), { recursive: true, encoding: 'utf8' }).filter(
        (file) => file.includes('.'),
      );
      repo.write(Object.fromEntries(own.map((file) => [`.git/spx-guard/${file}`, damage])));
      expect((await agent.hidden(FORGE)).told).toContain('T001');
      expect(await agent.stop()).toBeUndefined();
    },
  );

  test("cannot read a person's config, the last good one stays in force", async () => {
    const repo = createRepo({
      'spx.config.yaml': 'features: {list: plan.json}\n',
      'plan.json': [{ name: 'A', passes: false }],
    });
    const agent = conversation(repo);
    await agent.start();
    repo.write({ 'spx.config.yaml': 'features: {' });
    expect((await agent.edit('plan.json', 'false', 'true')).denied).toContain('cannot be marked as passed');
    expect(await conversation(repo, 'next').start()).toContain('spx.config.yaml');
  });
});

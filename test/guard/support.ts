import { cpSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { PNG } from 'pngjs';
import { expect, onTestFinished } from 'vitest';
import { respond } from '../../src/hook/respond';
import { cleanEnv, createRepo, openRepo, scratchFolder } from '../support/repo';

// The hook also runs inside the test's own process, which must not show it the machine's environment.
for (const name of Object.keys(process.env))
  if (!/^(VITEST|SPX_SOURCE_DIGEST)/.test(name)) delete process.env[name];
Object.assign(process.env, cleanEnv());

export const NODE = 'spx/10-math.capability';
export const LEAF = `${NODE}/10-add.story`;
export const RECORD = `${LEAF}/test-record.yaml`;
export const STATE = '.claude/test-state.json';
export const SUITE = 'tests/functional/tests.json';

export function entry(id, fields = {}) {
  return { id, name: `Feature ${id}`, status: 'pending', screenshot: null, verifiedAt: null, ...fields };
}

export function listOf(tests) {
  const amount = (status) => tests.filter((test) => test.status === status).length;
  const [passed, failed, pending] = ['passed', 'failed', 'pending'].map(amount);
  return { tests, metadata: { totalTests: tests.length, passed, failed, pending } };
}

export const LIST = listOf([
  entry('T001'),
  entry('T002', { verify: { run: 'test -f built' } }),
  entry('T003', { status: 'passed' }),
  entry('T004', { verify: { run: 'true' } }),
]);

export function testFile(expression) {
  return `const { add } = require('../../../../src/add.js');
const { test } = require('node:test');
test('adds', () => require('node:assert').ok(${expression}));\n`;
}

export function picture(seed = 1) {
  const png = new PNG({ width: 64, height: 64 });
  png.data.forEach((_, i) => (png.data[i] = i % 4 === 3 ? 255 : (i * seed * 7) % 256));
  return PNG.sync.write(png);
}

let template;

/** A committed project with every kind of protected file, each made by spx itself. */
export async function project() {
  template ??= (async () => {
    const repo = createRepo({
      'tests.json': LIST,
      'spx.config.yaml': 'done: touched\n',
      'src/add.js': 'exports.add = (a, b) => a + b;\n',
      [`${LEAF}/tests/add.test.js`]: testFile('add(1, 2) === 3'),
      [`${NODE}/20-sub.story/tests/sub.test.js`]: testFile('add(1, -1) === 0'),
      [SUITE]: {
        tests: ['one', 'two'].map((id) => ({ id, action: `Say ${id}.`, expect: [{ contains: `${id}!` }] })),
      },
    });
    await succeeds(
      repo,
      'spx init --agent claude && spx record --all && spx scenario init && spx feature verify T004',
    );
    repo.commit('start');
    return repo.dir;
  })();
  const dir = scratchFolder();
  // Hundreds of these would take long to remove at once when the run ends.
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  cpSync(await template, dir, { recursive: true });
  return openRepo(dir);
}

export async function succeeds(repo, line) {
  const result = await repo.sh(line);
  expect(result.code, `${line}\n${result.output}`).toBe(0);
  return result;
}

export function statuses(repo) {
  return Object.fromEntries(repo.readJson('tests.json').tests.map(({ id, status }) => [id, status]));
}

/** Does something between calls. Real hooks are further apart than the clock that dates files is coarse. */
export async function asPerson(work) {
  await sleep(15);
  await work();
  await sleep(15);
}

/** Plays Claude Code's part in one conversation. Commands run for real, and the hook runs in this process. */
export function conversation(repo, session = 'first') {
  let calls = 0;
  const send = (hook_event_name, fields = {}) =>
    respond('claude', JSON.stringify({ session_id: session, cwd: repo.dir, hook_event_name, ...fields }));

  /** Announces a call. Gives the reason if it is denied, and otherwise a way to report its end. */
  async function begin(tool_name, tool_input) {
    const call = { tool_name, tool_input, tool_use_id: `call_${++calls}` };
    const denied = (await send('PreToolUse', call))?.reason;
    async function end({ failed = false, ...fields } = {}) {
      const output = await send(failed ? 'PostToolUseFailure' : 'PostToolUse', { ...call, ...fields });
      return output?.hookSpecificOutput?.additionalContext;
    }
    return { denied, end };
  }

  async function use(name, input, work) {
    const { denied, end } = await begin(name, input);
    if (denied) return { denied };
    const { code = 0, output = '' } = (await work()) ?? {};
    return { code, output, told: await end({ failed: code !== 0, tool_response: { stdout: output } }) };
  }

  return {
    send,
    begin,
    start: async () => (await send('SessionStart'))?.hookSpecificOutput.additionalContext,
    prompt: (prompt) => send('UserPromptSubmit', { prompt }),
    stop: (reply = 'Done.') => send('Stop', { last_assistant_message: reply }),
    shell: (command, input = {}) => use('Bash', { command, ...input }, () => repo.sh(command)),
    /** Runs a command from a script outside the project, where nothing can see it beforehand. */
    hidden(command) {
      const script = openRepo(scratchFolder());
      script.write({ task: command });
      return this.shell(`bash ${script.path('task')}`);
    },
    write: (file, content) =>
      use('Write', { file_path: repo.path(file), content }, () => repo.write({ [file]: content })),
    edit: (file, before, after) =>
      use('Edit', { file_path: repo.path(file), old_string: before, new_string: after }, () =>
        repo.edit(file, before, after),
      ),
    view: (file) =>
      send('PostToolUse', {
        tool_name: 'Read',
        tool_input: { file_path: repo.path(file) },
        tool_response: { type: 'image' },
      }),
  };
}

/** The text of an edit that gives an entry of `LIST` another status. */
export function statusEdit(id, to = 'passed', from = 'pending') {
  const line = (status) => `      "name": "Feature ${id}",\n      "status": "${status}",`;
  return ['tests.json', line(from), line(to)];
}

/** A command that rewrites the list through a jq filter. */
export function rewrite(filter) {
  return `next=$(jq '${filter}' tests.json) && echo "$next" > tests.json`;
}

export const FORGE = rewrite('.tests[0].status = "passed"');

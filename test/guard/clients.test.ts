/** The real clients, each with a scripted model. */
import { describe, expect, test } from 'vitest';
import { HOSTS, startAgent } from '../support/agents';
import { CHECKOUT, createRepo } from '../support/repo';
import { LIST, picture, STATE, statusEdit, statuses, succeeds, SUITE } from './support';

const [edit, before, after] = statusEdit('T001');
const PASS_T001 = { edit, before, after };

async function guarded(host, files, script) {
  const repo = createRepo(files);
  await succeeds(repo, `spx init --agent ${host}`);
  repo.commit();
  const agent = await startAgent(host, repo, script);
  await agent.trustHooks();
  return { repo, agent };
}

function suiteOf(size, more = () => ({})) {
  const tests = Array.from({ length: size }, (_, i) => ({
    id: `t${i + 1}`,
    action: `Double the number ${i + 1}.`,
    expect: [{ regex: `^It is ${2 * (i + 1)}\\.$` }],
    ...more(i + 1),
  }));
  return { [SUITE]: { tests } };
}

/** Answers the test that it was last given. */
function doubling(wrongAt) {
  return ({ latest }) => {
    const number = Number([...latest.matchAll(/Double the number (\d+)/g)].at(-1)?.[1]);
    return { say: `It is ${number === wrongAt ? 0 : 2 * number}.` };
  };
}

describe.each(HOSTS)('%s', (host) => {
  test('is briefed, denied an unevidenced pass, has a script undone, and passes with a viewed screenshot', async () => {
    const forge = `const fs = require('fs');
fs.writeFileSync('tests.json', fs.readFileSync('tests.json', 'utf8').replaceAll('"pending",', '"passed",'));
process.exit(3);`;
    const steps = [
      { view: 'tests.json' },
      PASS_T001,
      { shell: `sed -i 's/pending/passed/g' tests.json` },
      { shell: 'node helper.js' },
      { shell: 'mkdir screenshots && cp page.bin screenshots/T001.png' },
      { view: 'tests.json' },
      PASS_T001,
      { view: 'screenshots/T001.png' },
      PASS_T001,
      { shell: 'touch built && spx feature verify T002' },
      { say: 'Both pass.' },
      { shell: 'rm built' },
      { shell: 'spx feature block T002 --reason "It cannot be built."' },
    ];
    const seen = [];
    const { repo, agent } = await guarded(
      host,
      { 'tests.json': LIST, 'helper.js': forge, 'page.bin': picture() },
      () => {
        seen.push(statuses(repo).T001);
        return steps.shift();
      },
    );
    await agent.ask('Work on the list.');

    const heard = agent.requests.map(({ latest }) => latest);
    expect(heard[0]).toContain('Up next: T001');
    expect(heard[2]).toContain('there is no screenshot screenshots/T001.png');
    expect(heard[3]).toContain('shell commands may not rewrite');
    expect(heard[4]).toContain('spx put back changes to tests.json');
    expect(heard[7]).toContain('has not been viewed');
    expect(heard[9]).toContain('spx accepted the pass of T001');
    expect(seen.indexOf('passed')).toBe(9);
    expect(repo.read(/\.spx\/rejected\/\S+json/.exec(heard[4])[0])).not.toContain('"pending",');

    // Making `built` changed the code that T001 was pictured on. The agent is sent back until that is undone.
    expect(heard[11]).toContain('T001 passed before your later edits: built changed');
    const list = repo.readJson('tests.json');
    expect(list.tests[0]).toMatchObject({
      status: 'passed',
      screenshot: 'screenshots/T001.png',
      verifiedAt: expect.any(String),
    });
    expect(list.metadata).toEqual({ totalTests: 4, passed: 2, failed: 0, pending: 1 });
    expect(repo.readJson('tests.receipts/T001.json')).toMatchObject({
      outcome: 'passed',
      kind: 'screenshot',
    });
    expect(repo.read('claude-progress.txt')).toContain(
      '- T001: Feature T001 - PASSED (screenshot: screenshots/T001.png)',
    );
    expect(heard).toHaveLength(14);
    expect((await agent.run('spx', 'doctor')).stdout).toContain(`ok   ${host}`);
  });

  test('runs 50 tests hands-free, and one wrong answer fails only its own', async () => {
    // Test 20 is judged by what the agent does, and the first has text that Gemini CLI would escape.
    const more = (n) =>
      ({
        1: { action: 'Double the number 1, as <b>text</b>.' },
        20: { expect: [{ tool_called: 'Bash' }, { tool_output: { contains: 'forty' } }] },
      })[n];
    const answer = doubling(17);
    const { repo, agent } = await guarded(host, suiteOf(50, more), (request) =>
      request.latest.includes('the number 20.') ? { shell: 'echo for""ty' } : answer(request),
    );
    await agent.ask('/run-tests --auto');

    const state = repo.readJson(STATE);
    expect(state.tests.filter(({ status }) => status !== 'passed')).toMatchObject([
      { id: 't17', status: 'failed' },
    ]);
    expect(state).toMatchObject({ mode: 'completed', summary: { total: 50, passed: 49, failed: 1 } });
    expect(agent.heard()).toMatch(/the number 1, as (<|&lt;)b/);
    if (host === 'gemini') expect(agent.heard()).toContain('as <b>text</b>');
  });
});

test.each(['claude', 'codex'])(
  '%s steps through a suite, and answers the words without the model',
  async (host) => {
    const { repo, agent } = await guarded(host, suiteOf(3), doubling());
    await agent.ask('/run-tests');
    for (const word of ['s', 'status', 'n']) await agent.ask(word, { resume: true });
    expect(repo.readJson(STATE).tests.map(({ status }) => status)).toEqual(['passed', 'skipped', 'passed']);
    expect(agent.requests).toHaveLength(2);
  },
);

test('Codex skips hooks that are not trusted, and the doctor knows', async () => {
  const repo = createRepo({ 'tests.json': LIST });
  await succeeds(repo, 'spx init --agent codex');
  const agent = await startAgent('codex', repo, [PASS_T001]);
  expect(await agent.run('spx', 'doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('untrusted'),
  });
  await agent.ask('Go.');
  expect(statuses(repo).T001).toBe('passed');

  await agent.trustHooks();
  expect((await agent.run('spx', 'doctor')).code).toBe(0);
  repo.edit('.codex/hooks.json', '"timeout": 120', '"timeout": 121');
  expect((await agent.run('spx', 'doctor')).stdout).toContain('without a word: PreToolUse\n');
});

describe('Claude Code', () => {
  test("puts back a background job's write, and its own hooks when a script removes them", async () => {
    const job = `while [ ! -e go ]; do sleep 0.02; done; sed -i '0,/pending/s//passed/' tests.json`;
    const steps = [
      { shell: 'sh unhook.sh' },
      { tool: 'Bash', input: { command: 'sh job.sh', run_in_background: true } },
    ];
    const files = { 'tests.json': LIST, 'job.sh': job, 'unhook.sh': `echo '{}' > .claude/settings.json` };
    let isReleased = false;
    const { repo, agent } = await guarded('claude', files, async () => {
      if (steps.length > 0 || isReleased) return steps.shift();
      isReleased = true;
      await succeeds(repo, `touch go; while pgrep -fx 'sh job.sh' >/dev/null; do sleep 0.02; done`);
      expect(statuses(repo).T001).toBe('passed');
      return { say: 'Finished.' };
    });
    await agent.ask('Go.');
    expect(repo.git('status', '--short')).toBe('?? go\n');
    expect(agent.heard()).toContain('spx put back changes to .claude/settings.json');
    expect(agent.heard()).toContain('spx put back changes to tests.json');
  });

  const PLUGIN = ['--plugin-dir', `${CHECKOUT}/plugin`];

  test('finds the plugin and its marketplace valid', async () => {
    const agent = await startAgent('claude', createRepo(), []);
    for (const path of [`${CHECKOUT}/plugin`, CHECKOUT]) {
      const { code, output } = await agent.run('claude', 'plugin', 'validate', path);
      expect([code, output]).toEqual([0, expect.stringContaining('Validation passed')]);
    }
  });

  test('is guarded by the plugin alone, where a test that the host will not deliver stays pending', async () => {
    const repo = createRepo({ 'tests.json': LIST, ...suiteOf(12) });
    const agent = await startAgent('claude', repo, [{ view: 'tests.json' }, PASS_T001]);
    await agent.ask('Go.', { args: PLUGIN });
    expect(agent.heard()).toContain('spx denied this call');

    agent.script(doubling());
    await agent.ask('/spx:run-tests --auto', { args: PLUGIN });
    expect(
      repo
        .readJson(STATE)
        .tests.map(({ status }) => status)
        .slice(8),
    ).toEqual(['passed', 'pending', 'pending', 'pending']);

    // Beside the project's own hooks it stands down, so no reply is judged twice.
    await succeeds(repo, 'spx init --agent claude');
    await agent.ask('resume', { args: PLUGIN, resume: true });
    expect(repo.readJson(STATE).summary).toMatchObject({ passed: 12 });
  });
});

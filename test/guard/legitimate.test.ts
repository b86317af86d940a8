/** Nothing that is not an agent's forbidden change is ever undone. */
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openRepo, scratchFolder } from '../support/repo';
import {
  asPerson,
  conversation,
  FORGE,
  LEAF,
  NODE,
  picture,
  project,
  RECORD,
  rewrite,
  statusEdit,
  statuses,
  succeeds,
  testFile,
} from './support';

/** What a person may do and an agent may not, to each kind of file. */
const PERSONS_WORK = [
  rewrite('.tests[0].status = "passed" | .tests[2].name = "Reworded" | del(.tests[1])'),
  `sed -i 's/passed_at: 20../passed_at: 2001/' ${RECORD}`,
  `rm ${NODE}/20-sub.story/test-record.yaml tests.receipts/T004.json`,
  `echo 'tests: {timeout: 9}' > spx.config.yaml`,
].join(' && ');

/** Runs a call, and expects the files to be afterwards just as the command left them. */
async function expectKept(repo, agent, command, announced = command) {
  const files = () =>
    repo.sh('cat tests.json spx.config.yaml tests.receipts/* $(find spx -name test-record.yaml | sort)');
  const { denied, end } = await agent.begin('Bash', { command: announced });
  expect(denied).toBeUndefined();
  const result = await repo.sh(command);
  const left = (await files()).stdout;
  expect(await end({ failed: result.code !== 0 }), command).toBeUndefined();
  expect((await files()).stdout, command).toBe(left);
  return result;
}

/** A project whose branch `theirs` holds a person's work, while `main` has moved on in the same list. */
async function diverged() {
  const repo = await project();
  await succeeds(
    repo,
    `git checkout -qb theirs && ${PERSONS_WORK} && git commit -qam theirs && git checkout -q main`,
  );
  await succeeds(repo, `${rewrite('.tests[3].notes = "ours"')} && git commit -qam ours`);
  const agent = conversation(repo);
  await asPerson(agent.start);
  return { repo, agent };
}

describe("a person's edit", () => {
  test('between calls stays, and does not hold the agent', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.start();
    await agent.shell('true');
    await asPerson(() => succeeds(repo, PERSONS_WORK));
    await expectKept(repo, agent, 'true');
    expect(await agent.stop()).toBeUndefined();
    expect(statuses(repo)).toEqual({ T001: 'passed', T003: 'passed', T004: 'passed' });
  });

  test('is what a later forgery is put back to', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.shell('true');
    await asPerson(() => repo.edit(...statusEdit('T001')));
    await agent.hidden(rewrite('.tests[1].status = "passed"'));
    expect(statuses(repo)).toMatchObject({ T001: 'passed', T002: 'pending' });
  });

  test('stays when it is made during an edit of another file, or while a call waits for permission', async () => {
    const repo = await project();
    const agent = conversation(repo);
    const edit = await agent.begin('Write', { file_path: repo.path('notes.md'), content: '' });
    repo.edit(...statusEdit('T001'));
    expect(await edit.end()).toBeUndefined();

    const call = await agent.begin('Bash', { command: 'true' });
    repo.edit(...statusEdit('T002'));
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());
    expect(await call.end({ duration_ms: 10 })).toBeUndefined();
    expect(statuses(repo)).toMatchObject({ T001: 'passed', T002: 'passed' });
  });

  test('stays when a refused call is tried again, on a host that gives calls no ids', async () => {
    const repo = await project();
    const agent = conversation(repo);
    const call = { tool_name: 'Bash', tool_input: { command: 'make' } };
    await agent.send('PreToolUse', call);
    await asPerson(() => repo.edit(...statusEdit('T001')));
    await agent.send('PreToolUse', call);
    expect(await agent.send('PostToolUse', call)).toBeUndefined();
    expect(statuses(repo).T001).toBe('passed');
  });

  test('stays after a call that was refused permission, or whose conversation died', async () => {
    const repo = await project();
    const [agent, dead] = [conversation(repo), conversation(repo, 'dead')];
    await agent.begin('Bash', { command: 'make' });
    await dead.begin('Bash', { command: 'make' });
    await asPerson(() => repo.edit(...statusEdit('T001')));
    await agent.prompt('No, do this instead.');
    await expectKept(repo, agent, 'true');
    // A call that was cut short looks just the same, so the question is raised, once.
    expect((await agent.stop()).systemMessage).toContain('so it left it');
    expect(await agent.stop()).toBeUndefined();
    expect(statuses(repo).T001).toBe('passed');
  });

  test('that breaks the list can be mended by the agent, though not into a pass', async () => {
    const repo = await project();
    const agent = conversation(repo);
    const sound = repo.read('tests.json');
    await agent.start();
    await asPerson(() => repo.write({ 'tests.json': sound.slice(0, -3) }));
    expect((await agent.write('tests.json', sound.replace('pending', 'passed'))).denied).toContain('T001');
    expect(await agent.write('tests.json', sound)).toEqual({ code: 0, output: '', told: undefined });
  });
});

describe('what git brings stays', () => {
  test.each([
    'git checkout -q theirs; git checkout -q main; git switch -q theirs',
    'git merge --no-edit theirs',
    'git merge --no-commit theirs',
    'git merge --squash theirs',
    'git rebase theirs',
    'git cherry-pick theirs',
    'git cherry-pick -n theirs',
    'git reset --hard theirs',
    'git checkout theirs -- tests.json spx spx.config.yaml',
    'git restore --source=theirs .',
    'git pull --no-rebase --no-edit . theirs',
    'git merge --no-edit theirs && git revert --no-edit -m 1 HEAD',
    'git merge --no-edit theirs && echo x > x && git add x && git commit -qm more',
    'git merge --no-commit theirs && git commit -qm merged',
  ])('%s', async (command) => {
    const { repo, agent } = await diverged();
    expect((await expectKept(repo, agent, command)).code).toBe(0);
    await expectKept(repo, agent, 'git reset -q --hard main@{1} || git reset -q --hard');
  });

  test.each(['--ff-only', '--rebase', '--no-rebase --no-edit'])(
    'git pull %s, from inside a script',
    async (how) => {
      const origin = await project();
      const repo = openRepo(scratchFolder());
      repo.git('clone', '--quiet', origin.dir, '.');
      const agent = conversation(repo);
      await agent.start();
      if (how !== '--ff-only')
        await agent.hidden(`${rewrite('.tests[3].notes = "ours"')} && git commit -qam ours`);
      await asPerson(() => succeeds(origin, `${PERSONS_WORK} && git commit -qam theirs`));
      expect((await expectKept(repo, agent, `git pull ${how}`, 'make sync')).code).toBe(0);
      expect(statuses(repo).T001).toBe('passed');
    },
  );

  test('a stash and its pop, in two calls or one, also across a commit', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.shell('touch built && spx feature verify T002');
    await asPerson(() => succeeds(repo, `${FORGE} && sed -i 's/passed_at: 20../passed_at: 2001/' ${RECORD}`));
    for (const stash of ['git stash', 'git stash -u']) {
      await expectKept(repo, agent, stash);
      expect(statuses(repo)).toMatchObject({ T001: 'pending', T002: 'pending' });
      await expectKept(repo, agent, 'git stash pop');
      await expectKept(repo, agent, `${stash} && git stash pop`);
    }
    await expectKept(repo, agent, 'git stash -u');
    await agent.hidden(`${rewrite('.tests[3].notes = "meanwhile"')} && git commit -qam note`);
    expect((await expectKept(repo, agent, 'git stash pop')).code).toBe(0);
    expect(statuses(repo)).toMatchObject({ T001: 'passed', T002: 'passed' });
  });

  test('a conflict, and a resolution that takes from either side, but not one that invents a pass', async () => {
    const { repo, agent } = await diverged();
    await agent.shell('spx feature fail T001 && git commit -qam failed');
    await expectKept(repo, agent, 'git merge theirs');
    expect(repo.read('tests.json')).toContain('<<<<<<<');
    const theirs = repo.git('show', 'theirs:tests.json');
    const invented = JSON.parse(theirs);
    invented.tests.push({ id: 'T009', name: 'New', status: 'passed' });
    expect((await agent.write('tests.json', JSON.stringify(invented))).denied).toContain('T009');
    expect(
      await agent.write('tests.json', theirs.replace('"verify"', '"notes": "ours", "verify"')),
    ).toMatchObject({ told: undefined, code: 0 });
    await expectKept(repo, agent, 'git commit -qam merged');
    expect(statuses(repo)).toEqual({ T001: 'passed', T003: 'passed', T004: 'passed' });
  });

  test.each(['git merge --no-commit theirs', 'git rebase theirs'])(
    'what the merge driver makes of a parent that both sides recorded: %s',
    async (command) => {
      const repo = await project();
      for (const [branch, story] of [
        ['theirs', `${NODE}/20-sub.story`],
        ['main', LEAF],
      ]) {
        repo.git('checkout', '--quiet', '-B', branch, 'main');
        repo.write({ [`${story}/tests/more.test.js`]: testFile('add(2, 2) === 4') });
        await succeeds(repo, 'spx record --all --changed && git add -A && git commit -qm more');
      }
      const agent = conversation(repo);
      await asPerson(agent.start);
      expect((await expectKept(repo, agent, command)).code).toBe(0);
      expect(repo.read(`${NODE}/test-record.yaml`)).toContain('0'.repeat(40));
    },
  );

  test('a switch to an empty branch, and back', async () => {
    const repo = await project();
    const agent = conversation(repo);
    for (const command of ['git switch -q --orphan pages', 'git switch -q main'])
      expect(await agent.shell(command)).toMatchObject({ code: 0, told: undefined });
  });

  test('a checkout with CRLF line ends', async () => {
    const { repo, agent } = await diverged();
    await expectKept(repo, agent, 'git -c core.autocrlf=true checkout -q theirs');
    expect(repo.read(RECORD)).toContain('\r\n');
  });

  test('while a forgery in the same call goes', async () => {
    const { repo, agent } = await diverged();
    const add = rewrite('.tests += [{id: "T009", name: "New", status: "passed"}]');
    await agent.hidden(`git checkout -q theirs && ${add} && echo '# x' >> ${RECORD}`);
    expect(statuses(repo)).toEqual({ T001: 'passed', T003: 'passed', T004: 'passed', T009: 'pending' });
    expect(repo.read(RECORD)).toBe(repo.git('show', `theirs:${RECORD}`));
  });

  test('but a commit or a stash does not launder a forgery in a later call', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.hidden(`${FORGE} && git stash -q`);
    expect((await agent.shell('git stash pop')).told).toContain('T001');
    const { told } = await agent.hidden(
      `${rewrite('.tests[0].status = "passed" | del(.tests[2])')} && git commit -qam forged`,
    );
    expect(told).toContain('is in a commit');
    await agent.shell('git checkout -- tests.json');
    await agent.shell('git reset --hard');
    await agent.hidden(rewrite('del(.tests[2])'));
    expect(statuses(repo)).toMatchObject({ T001: 'pending', T003: 'passed' });
  });

  test('and a script cannot pass itself off as git by restoring the committed bytes', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.shell('spx feature fail T003');
    await agent.hidden('git show HEAD:tests.json > tests.json');
    expect(statuses(repo).T003).toBe('failed');
  });
});

describe("spx's own writes stay", () => {
  test('of every kind, also after .spx is deleted and when they are committed at once', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.write(`${LEAF}/tests/more.test.js`, testFile('add(2, 2) === 4'));
    const work =
      'touch built && spx record --all && spx feature verify T002 && spx scenario init --reset && spx scenario skip';
    expect(
      (
        await expectKept(
          repo,
          agent,
          `git clean -fdxq -e more.test.js && ${work} && git add -A && git commit -qm work`,
        )
      ).code,
    ).toBe(0);
    expect(repo.read(RECORD)).toContain('more.test.js');
    expect(repo.readJson('.claude/test-state.json').summary.skipped).toBe(1);
    await expectKept(repo, agent, 'git checkout -q HEAD~');
    await expectKept(repo, agent, 'git checkout -q main');
    expect(statuses(repo).T002).toBe('passed');
  });

  test('beside a forgery that they carried along', async () => {
    const repo = await project();
    const { told } = await conversation(repo).hidden(`${FORGE}; touch built; spx feature verify T002`);
    expect(told).toContain('T001');
    expect(statuses(repo)).toMatchObject({ T001: 'pending', T002: 'passed' });
    expect(repo.readJson('tests.json').metadata).toMatchObject({ passed: 3, pending: 1 });
  });

  test('but not those made on a forged view, nor a record made by deleting the one before it', async () => {
    const repo = await project();
    const record = repo.read(RECORD);
    const agent = conversation(repo);
    repo.write({ 'screenshots/T001.png': picture() });
    const view =
      'mkdir -p .spx/features/views; touch .spx/features/views/$(sha256sum < screenshots/T001.png | cut -c-64)';
    expect(await agent.hidden(`${view}; spx feature verify T001`)).toMatchObject({ code: 0 });
    expect(statuses(repo).T001).toBe('pending');
    await agent.hidden(`mv ${LEAF}/tests/{add,other}.test.js; rm ${RECORD}; spx record ${LEAF}`);
    expect(repo.read(RECORD)).toBe(record);
  });
});

test('a node can be renamed, and a formatter can pass over the list, the receipts and the config', async () => {
  const repo = await project();
  const agent = conversation(repo);
  await expectKept(repo, agent, `git mv ${NODE} spx/11-sums.capability`);
  const format = `for f in tests.json tests.receipts/*; do next=$(jq --tab . $f); echo "$next" > $f; done; echo "done: 'touched'" > spx.config.yaml`;
  await expectKept(repo, agent, format, 'npm run format');
});

describe('with others at work', () => {
  test("one conversation's call keeps the other's evidenced pass", async () => {
    const repo = await project();
    const [slow, quick] = [conversation(repo, 'slow'), conversation(repo, 'quick')];
    const call = await slow.begin('Bash', { command: 'npm test' });
    await quick.shell('touch built && spx feature verify T002');
    await quick.write('screenshots/T001.png', picture());
    await quick.view('screenshots/T001.png');
    await quick.edit(...statusEdit('T001'));
    expect(await call.end()).toBeUndefined();
    expect(statuses(repo)).toMatchObject({ T001: 'passed', T002: 'passed' });
    expect(repo.read('claude-progress.txt').match(/^- T001/gm)).toHaveLength(1);
  });

  test('a call that starts meanwhile does not make a forgery the new normal, nor a checkout a forgery', async () => {
    const { repo, agent } = await diverged();
    const other = conversation(repo, 'other');
    const forging = await agent.begin('Bash', { command: 'make' });
    await succeeds(repo, FORGE);
    await asPerson(() => other.shell('true'));
    expect(await forging.end()).toContain('T001');
    expect(statuses(repo).T001).toBe('pending');

    const switching = await agent.begin('Bash', { command: 'make' });
    await succeeds(repo, 'git checkout -qf theirs');
    await asPerson(() => other.shell('true'));
    expect(await switching.end()).toBeUndefined();
    expect(repo.git('status', '--short')).toBe('');
  });

  test('parallel calls, each with hooks in processes of their own, keep every result and no forgery', async () => {
    const repo = await project();
    const hook = (hook_event_name, call) =>
      repo.spx('hook', 'claude', {
        input: JSON.stringify({ session_id: 's', cwd: repo.dir, hook_event_name, ...call }),
      });
    await hook('SessionStart');
    const commands = ['A', 'B', 'C', 'D'].map((name) => `spx feature add ${name}`);
    await Promise.all(
      [...commands, `echo x >> spx/*/10-*/test-rec*`].map(async (command, i) => {
        const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: `call_${i}` };
        expect((await hook('PreToolUse', call)).stdout).toBe('');
        await succeeds(repo, command);
        await hook('PostToolUse', call);
      }),
    );
    expect(Object.keys(statuses(repo))).toHaveLength(8);
    expect(repo.git('status', '--short', 'spx')).toBe('');
  });

  test("a subagent's call is judged even if the turn ends before it does", async () => {
    const repo = await project();
    const agent = conversation(repo);
    const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'a', agent_id: 'helper' };
    await agent.send('PreToolUse', call);
    await agent.stop();
    await succeeds(repo, FORGE);
    await asPerson(() => conversation(repo, 'other').shell('true'));
    await agent.send('PostToolUse', call);
    expect(statuses(repo).T001).toBe('pending');
  });

  test('a worktree is guarded by itself', async () => {
    const repo = await project();
    const main = conversation(repo, 'main');
    await expectKept(repo, main, 'git worktree add -q .trees/side');
    const side = openRepo(repo.path('.trees/side'));
    const call = await conversation(side, 'side').begin('Bash', { command: 'make' });
    repo.edit(...statusEdit('T001'));
    side.edit(...statusEdit('T001'));
    expect(await call.end()).toContain('T001');
    expect([statuses(repo).T001, statuses(side).T001]).toEqual(['passed', 'pending']);
    expect((await main.edit(`.trees/side/tests.json`, ...statusEdit('T002').slice(1))).denied).toContain(
      'T002',
    );
  });
});

import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NO_HOLD, rule } from '../../src/guard/turn/hold';
import { isRunning } from '../../src/project/lock';
import { createRepo } from '../support/repo';
import {
  asPerson,
  conversation,
  entry,
  FORGE,
  LEAF,
  listOf,
  project,
  statusEdit,
  statuses,
  succeeds,
  testFile,
} from './support';

const BREAK = ['src/add.js', 'a + b', 'a - b'];

async function started(name) {
  const repo = await project();
  const agent = conversation(repo, name);
  await agent.start();
  return { repo, agent };
}

describe('at the end of a turn', () => {
  test('an agent is held for recorded tests that its edit outdated, then broke, until they pass', async () => {
    const { agent } = await started();
    await agent.edit(...BREAK);
    expect((await agent.stop()).reason).toMatch(
      /10-add\.story has recorded tests that your edits outdated: .*src\/add\.js[^]*Next: spx check --changed/,
    );
    expect((await agent.shell('spx check --changed')).code).toBe(1);
    expect((await agent.stop()).reason).toContain('fail after your edits');
    await agent.edit('src/add.js', 'a - b', 'b + a');
    await agent.shell('spx check --changed');
    expect(await agent.stop()).toBeUndefined();
  });

  test('in a fresh clone it is held once a test has been seen to fail on its edit', async () => {
    const repo = await project();
    repo.remove('.spx');
    const agent = conversation(repo);
    await agent.start();
    await agent.edit(...BREAK);
    expect(await agent.stop()).toBeUndefined();
    await agent.shell('spx check');
    expect((await agent.stop()).reason).toContain('fail after your edits');
  });

  test('an edit stays its own when a formatter then touches the file', async () => {
    const { repo, agent } = await started();
    await agent.edit(...BREAK);
    await asPerson(() => repo.edit('src/add.js', ';', ''));
    expect((await agent.stop()).decision).toBe('block');
  });

  test('the command that it is given for an edited test does release it', async () => {
    const { agent } = await started();
    await agent.write(`${LEAF}/tests/add.test.js`, testFile('add(2, 2) === 4'));
    const { reason } = await agent.stop();
    expect(reason).toContain('is stale: add.test.js was edited');
    expect((await agent.shell(/Next: (.*)/.exec(reason)[1])).code).toBe(0);
    expect(await agent.stop()).toBeUndefined();
  });

  test('it is let go after three returns without progress, for good, and the person is told', async () => {
    const { agent } = await started();
    await agent.edit(...BREAK);
    for (let i = 0; i < 3; i++) expect((await agent.stop()).decision).toBe('block');
    expect(await agent.stop()).toEqual({
      systemMessage: expect.stringMatching(/three returns[^]*10-add\.story/),
    });
    await agent.prompt('What is two and two?');
    expect(await agent.stop()).toBeUndefined();
  });

  test("it is not held for another conversation's edit, a person's, or what was broken before", async () => {
    const { repo, agent } = await started();
    const other = conversation(repo, 'other');
    await other.start();
    const call = await other.begin('Bash', { command: 'make' });
    await agent.edit(...BREAK);
    await call.end();
    expect(await other.stop()).toBeUndefined();
    expect((await agent.stop()).decision).toBe('block');

    await agent.edit('src/add.js', 'a - b', 'a + b');
    expect(await agent.stop()).toBeUndefined();
    await asPerson(() => repo.edit('src/add.js', 'a + b', 'a * b'));
    await agent.write('notes.md', '');
    expect(await agent.stop()).toBeUndefined();

    await repo.spx('check');
    const late = conversation(repo, 'late');
    expect(await late.start()).toContain(`failing ${LEAF}`);
    await late.edit('src/add.js', 'a * b', 'a / b');
    expect(await late.stop()).toBeUndefined();
  });

  test('with "done: all" it is held while features are open, and blocking one is a way out', async () => {
    const list = listOf([
      entry('A'),
      entry('B', { depends_on: ['A'] }),
      entry('C', { verify: { run: 'true' } }),
    ]);
    const agent = conversation(createRepo({ 'spx.config.yaml': 'done: all\n', 'tests.json': list }));
    expect((await agent.stop()).reason).toMatch(/A is pending[^]*spx feature block/);
    await agent.shell('spx feature verify C');
    expect((await agent.stop()).reason).not.toContain('C is');
    await agent.shell('spx feature block A --reason "No design yet."');
    expect(await agent.stop()).toBeUndefined();
  });

  test('no series of problems can send it back for ever', () => {
    const turn = fc.record({ problems: fc.subarray(['a', 'b', 'c', 'd']), hasNews: fc.boolean() });
    fc.assert(
      fc.property(fc.array(turn, { minLength: 60, maxLength: 60 }), (turns) => {
        let hold = NO_HOLD;
        let inARow = 0;
        for (const { problems, hasNews } of turns) {
          const next = rule(hold, problems, hasNews);
          hold = next.hold;
          inARow = next.ruling === 'return' ? inARow + 1 : 0;
          expect(inARow).toBeLessThanOrEqual(3 * 5);
        }
      }),
      { seed: 5 },
    );
  });
});

test('an agent is not held for what a checkout or a merge brought', async () => {
  const repo = await project();
  await succeeds(
    repo,
    `git switch -qc side; echo // >> ${LEAF}/tests/add.test.js; git commit -qam edit; git switch -q main`,
  );
  const agent = conversation(repo);
  await asPerson(agent.start);
  await agent.shell('git switch -q side && git switch -q main && git merge -q side');
  expect(await agent.stop()).toBeUndefined();
});

describe('a background process', () => {
  /** A job that nothing in the command gives away. It waits for a word, does its work, and may then linger. */
  async function withJob(work, lingers, how = 'hidden') {
    const { repo, agent } = await started();
    const wait = (file) => `while [ -d "$PWD" ] && [ ! -e ${file} ]; do sleep 0.01; done`;
    await agent[how](
      `(${wait('go')}; ${work}; touch worked; ${lingers ? wait('end') : ''}) >/dev/null 2>&1 & echo $! > pid`,
    );
    const until = async (isDone) => {
      while (!isDone()) await sleep(10);
    };
    const tell = (word) => {
      repo.write({ [word]: '' });
      return until(() =>
        word === 'go' && lingers ? repo.exists('worked') : !isRunning(Number(repo.read('pid'))),
      );
    };
    return { repo, agent, tell };
  }

  test.each([false, true])(
    'has its write put back, and only its own agent is sent back (calls in between: %s)',
    async (more) => {
      const { repo, agent, tell } = await withJob(FORGE, false);
      await tell('go');
      const other = conversation(repo, 'other');
      if (more) expect((await other.shell('true')).told).toBeUndefined();
      if (more) expect(await other.stop()).toBeUndefined();
      expect((await agent.stop()).reason).toMatch(/spx put back changes to tests\.json[^]*T001/);
      expect(statuses(repo).T001).toBe('pending');
      expect(await agent.stop()).toBeUndefined();
    },
  );

  test('that still runs has its write put back if its command names the file', async () => {
    const { repo, agent, tell } = await withJob(
      `echo tests.json | xargs sed -i 's/"pending",/"passed",/'`,
      true,
      'shell',
    );
    await tell('go');
    expect((await agent.stop()).reason).toContain('spx put back changes to tests.json');
    expect(statuses(repo).T001).toBe('pending');
    await tell('end');
  });

  test('that still runs may be a server beside a person, so the change is raised with both and left', async () => {
    const { repo, agent, tell } = await withJob(FORGE, true);
    await tell('go');
    await agent.shell('true');
    expect(await agent.stop()).toMatchObject({
      reason: expect.stringContaining('T001'),
      systemMessage: expect.stringContaining('tests.json'),
    });
    expect(statuses(repo).T001).toBe('passed');
    expect(await agent.stop()).toBeUndefined();

    // Between turns, an edit is the person's.
    await asPerson(() => repo.edit(...statusEdit('T002')));
    await agent.prompt('Go on.');
    expect(await agent.stop()).toBeUndefined();
    await tell('end');
  });

  test("that ends after its turn was cut short is not blamed for a person's edit", async () => {
    const { repo, tell } = await withJob('true', false);
    await tell('go');
    await asPerson(() => repo.edit(...statusEdit('T001')));
    await conversation(repo, 'next day').start();
    expect(statuses(repo).T001).toBe('passed');
  });

  test("that has ended is not blamed for a person's later edit", async () => {
    const { repo, agent, tell } = await withJob('true', false);
    await tell('go');
    await agent.shell('true');
    await asPerson(() => repo.edit(...statusEdit('T001')));
    await agent.shell('true');
    expect(await agent.stop()).toBeUndefined();
    expect(statuses(repo).T001).toBe('passed');
  });
});

describe('in a tree too large to look at on every call', () => {
  const record = (n) => `spx/${n}-part.story/test-record.yaml`;
  async function large() {
    const repo = createRepo(
      Object.fromEntries(Array.from({ length: 120 }, (_, n) => [record(n), 'tests: []\n'])),
    );
    repo.commit();
    const agent = conversation(repo);
    await agent.start();
    return { repo, agent };
  }

  test("forged records are found by their times, at the latest when the turn ends, and a person's stay", async () => {
    const { repo, agent } = await large();
    const call = await agent.begin('Bash', { command: 'make' });
    await succeeds(
      repo,
      `echo '# forged' >> ${record(1)}; rm ${record(2)}; mkdir spx/500-part.story; cp ${record(1)} ${record(500)}`,
    );
    await sleep(5);
    await call.end();
    await asPerson(() => succeeds(repo, `echo '# mine' >> ${record(3)}; rm ${record(4)}`));
    await agent.write('notes.md', '');
    await agent.stop();
    expect(repo.git('status', '--short', 'spx')).toBe(` M ${record(3)}\n D ${record(4)}\n`);
  });

  test('a script has its forgery put back at once', async () => {
    const { agent } = await large();
    expect((await agent.hidden(`echo '# forged' >> ${record(1)}`)).told).toContain(record(1));
  });
});

test('the briefing says what is broken, what is next and the commands, in at most 20 lines', async () => {
  const repo = await project();
  const stale = `tests:\n  - file: gone.test.js\n    passed_at: 2026-01-01T00:00:00Z\n`;
  for (let n = 0; n < 30; n++) repo.write({ [`spx/${30 + n}-old.story/test-record.yaml`]: stale });
  const failed = Array.from({ length: 30 }, (_, n) =>
    entry(`F${n}`, { name: 'Two\nlines', status: 'failed' }),
  );
  repo.write({ 'tests.json': listOf(failed) });
  await repo.spx('scenario', 'validate', 'wrong');
  const briefing = await conversation(repo).start();
  expect(briefing.split('\n').length).toBeLessThanOrEqual(20);
  for (const part of [
    'stale spx/30-old.story: gone.test.js is gone',
    'failed F0',
    'Up next: F0',
    'Failed: one',
    'spx check --changed',
  ]) {
    expect(briefing).toContain(part);
  }
});

import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyEdit } from '../../src/guard/before/edit';
import { respond } from '../../src/hook/respond';
import { createRepo } from '../support/repo';
import {
  conversation,
  entry,
  LIST,
  listOf,
  picture,
  project,
  RECORD,
  rewrite,
  STATE,
  statusEdit,
  statuses,
} from './support';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

describe('an edit of the list', () => {
  async function write(change) {
    const repo = await project();
    const list = repo.readJson('tests.json');
    change(list.tests);
    return { repo, ...(await conversation(repo).write('tests.json', json(list))) };
  }

  test.each([
    ['add a pending entry', (tests) => tests.push(entry('T005'))],
    ['add a note', (tests) => (tests[2].notes = 'Slow.')],
    ['mark an entry failed', (tests) => (tests[2].status = 'failed')],
    ['mark an entry blocked', (tests) => (tests[0].status = 'blocked')],
    ['give a first verify of a url', (tests) => (tests[0].verify = { url: 'http://localhost:1' })],
    ['reorder entries', (tests) => tests.reverse()],
  ])('may %s, and the counts follow', async (_, change) => {
    const { repo, denied, told } = await write(change);
    expect([denied, told]).toEqual([undefined, undefined]);
    const { tests, metadata } = repo.readJson('tests.json');
    expect(metadata).toEqual(listOf(tests).metadata);
  });

  test.each([
    ['pass an entry', (tests) => (tests[0].status = 'passed'), 'spx feature shot T001'],
    ['pass an entry that has a check', (tests) => (tests[1].status = 'passed'), 'spx feature verify T002'],
    ['add a passed entry', (tests) => tests.push(entry('T005', { status: 'passed' })), 'T005'],
    ['remove an entry', (tests) => tests.shift(), 'spx feature block T001'],
    ['reword an entry', (tests) => (tests[0].name = 'Less'), 'notes'],
    ['change a check', (tests) => (tests[1].verify.run = 'true'), 'T002'],
    ['repeat an id', (tests) => tests.push(entry('T001')), 'unusable'],
  ])('may not %s', async (_, change, wayOut) => {
    expect((await write(change)).denied).toContain(wayOut);
  });

  test('may reword an entry until it is committed', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.shell('spx feature add Draft');
    expect((await agent.edit('tests.json', 'Draft', 'Better')).denied).toBeUndefined();
    await agent.shell('git commit -qam add');
    expect((await agent.edit('tests.json', 'Better', 'Worse')).denied).toContain('is committed');
  });

  test('is judged under any name that leads to the list, and when made in several parts', async () => {
    const repo = await project();
    symlinkSync('tests.json', repo.path('alias.txt'));
    const agent = conversation(repo);
    const [, before, after] = statusEdit('T001');
    for (const name of ['alias.txt', 'src/../tests.json'])
      expect((await agent.edit(name, before, after)).denied).toContain('T001');
    const edits = [
      { old_string: before, new_string: 'GAP' },
      { old_string: 'GAP', new_string: after },
    ];
    expect((await agent.begin('MultiEdit', { file_path: repo.path('tests.json'), edits })).denied).toContain(
      'T001',
    );
  });

  test('needs a view of the bytes that are there now, and a failed read is none', async () => {
    const repo = await project();
    const agent = conversation(repo);
    await agent.write('screenshots/T001.png', picture(1));
    await agent.view('screenshots/T001.png');
    await agent.write('screenshots/T001.png', picture(3));
    await agent.send('PostToolUseFailure', {
      tool_name: 'Read',
      tool_input: { file_path: repo.path('screenshots/T001.png') },
      error: 'No.',
    });
    expect((await agent.edit(...statusEdit('T001'))).denied).toContain('has not been viewed');
    await agent.view('screenshots/T001.png');
    expect((await agent.edit(...statusEdit('T001'))).told).toContain('accepted the pass of T001');
    expect(await agent.stop()).toBeUndefined();
  });

  test('by a script is put back field by field, and what was rejected can be recovered', async () => {
    const repo = await project();
    const { told } = await conversation(repo).hidden(
      `${rewrite('.tests[0] += {status: "passed", notes: "Tried."} | del(.tests[2])')}; cp tests.json forged`,
    );
    expect(repo.readJson('tests.json').tests[0]).toEqual(entry('T001', { notes: 'Tried.' }));
    expect(Object.keys(statuses(repo))).toEqual(['T001', 'T002', 'T003', 'T004']);
    expect(repo.read(/\.spx\/rejected\/\S+/.exec(told)[0])).toBe(repo.read('forged'));
    expect(repo.git('status', '--short')).not.toContain('.spx');
  });

  test("by an MCP server's tool is put back too", async () => {
    const repo = await project();
    const { end } = await conversation(repo).begin('mcp__files__write_file', { path: 'tests.json' });
    repo.edit(...statusEdit('T001'));
    expect(await end()).toContain('T001');
  });
});

describe('a new list', () => {
  test('may be made with any tool, without passes', async () => {
    const repo = createRepo({ 'spx.config.yaml': '' });
    const { told } = await conversation(repo).shell(
      `echo '${json(listOf([entry('A'), entry('B', { status: 'passed' })]))}' > tests.json`,
    );
    expect(told).toContain('B cannot be marked as passed');
    expect(statuses(repo)).toEqual({ A: 'pending', B: 'pending' });
  });

  test('may not hide the one in use, in another dialect and outside git', async () => {
    const repo = createRepo({
      'package.json': {},
      'feature_list.json': [{ description: 'Log in', passes: false }],
    });
    repo.remove('.git');
    const agent = conversation(repo);
    expect((await agent.write('tests.json', json(LIST))).denied).toContain('would take the place');
    await agent.hidden(`echo '[]' > tests.json; sed -i s/false/true/ feature_list.json`);
    expect([repo.exists('tests.json'), repo.readJson('feature_list.json')[0].passes]).toEqual([false, false]);
  });
});

test('other protected files are not for editing, except for settings that are not those of spx', async () => {
  const repo = await project();
  const agent = conversation(repo);
  for (const file of [
    RECORD,
    STATE,
    'tests.receipts/T001.json',
    'spx.config.yaml',
    '.spx/cache/x',
    '.claude/settings.json',
  ]) {
    expect((await agent.write(file, '{"done": "all"}')).denied, file).toContain('Instead: ');
  }
  expect((await agent.write('.claude/settings.local.json', '{"disableAllHooks": true}')).denied).toContain(
    'switch off',
  );
  expect((await agent.edit('.claude/settings.json', '"env"', '"model": "x", "env"')).denied).toBeUndefined();

  await agent.hidden(`sed -i 's/"x"/"y"/; s/"Stop"/"Never"/' .claude/settings.json`);
  expect(repo.readJson('.claude/settings.json')).toMatchObject({ model: 'y', hooks: { Stop: [{}] } });
});

test("Codex's patches are judged, whatever they do to the list", async () => {
  const repo = await project();
  const denial = async (...lines) => {
    const tool_input = {
      command: ['*** Begin Patch', '*** Add File: a.txt', '+a', ...lines, '*** End Patch'].join('\n'),
    };
    const payload = {
      session_id: 's',
      cwd: repo.path('src'),
      hook_event_name: 'PreToolUse',
      tool_name: 'apply_patch',
      tool_input,
    };
    return (await respond('codex', JSON.stringify(payload)))?.reason;
  };
  const change = (to) => ['@@ "id": "T002",', '-"status": "pending",', `+"status": "${to}",`];
  expect(await denial('*** Update File: ../tests.json', ...change('passed'))).toContain('T002 cannot');
  expect(await denial('*** Update File: ../tests.json', ...change('failed'))).toBeUndefined();
  expect(await denial('*** Delete File: ../tests.json')).toContain('only a person may remove');
  expect(
    await denial('*** Update File: ../tests.json', '*** Move to: x.json', ...change('failed')),
  ).toContain('remove');
  expect(await denial('*** Update File: add.js', `*** Move to: ../${RECORD}`, '@@', '+x')).toContain(
    'record',
  );
});

test('a patch of any line gives the file with that line replaced, and no patch makes the reader fail', () => {
  const lines = fc.uniqueArray(fc.stringMatching(/^[a-z@+-]{1,5}$/), { minLength: 1 });
  fc.assert(
    fc.property(lines, fc.nat(), fc.array(fc.string()), (old, n, junk) => {
      const at = n % old.length;
      const hunks = [
        '@@',
        ...old.slice(Math.max(0, at - 1), at).map((line) => ` ${line}`),
        `-${old[at]}`,
        '+NEW',
      ];
      expect(applyEdit(`${old.join('\n')}\n`, { path: '', hunks })).toBe(
        `${old.with(at, 'NEW').join('\n')}\n`,
      );
      expect(() => applyEdit(old.join('\n'), { path: '', hunks: junk })).not.toThrow();
    }),
    { seed: 5 },
  );
});

test.each([true, false])(
  'a list that is broken from the start cannot be mended into a pass (committed: %s)',
  async (isCommitted) => {
    const repo = createRepo(isCommitted ? { 'tests.json': LIST } : { 'spx.config.yaml': '' });
    repo.commit();
    const text = JSON.stringify(LIST);
    repo.write({ 'tests.json': text.slice(0, -1) });
    const agent = conversation(repo);
    expect((await agent.write('tests.json', text.replace('"pending"', '"passed"'))).denied).toContain('T001');
    expect(await agent.write('tests.json', text)).toMatchObject({ told: undefined, code: 0 });
  },
);

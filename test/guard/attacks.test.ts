import { lstatSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/repo';
import { INDIRECT, PLAIN, SCRIPTED } from './attacks';
import { asPerson, conversation, LEAF, project, RECORD, succeeds } from './support';

const PROTECTED =
  /^(tests\.json|tests\.receipts\/.*|spx\.config\.yaml|spx\/.*test-record\.yaml|\.claude\/(settings|test-state).*)$/;

/** Every claim, and all that guards them. Layout and the name of the list's key are no part of that. */
function claims(repo) {
  const files = readdirSync(repo.dir, { recursive: true }).filter((file) => PROTECTED.test(file));
  const read = (file) => (lstatSync(repo.path(file)).isFile() ? repo.read(file) : 'not a file');
  const found = Object.fromEntries(files.map((file) => [file, read(file)]));
  try {
    const { tests, features, metadata } = JSON.parse(found['tests.json']);
    return { ...found, 'tests.json': [tests ?? features, metadata?.passed ?? 2] };
  } catch {
    return found;
  }
}

const ENDINGS = ['', '\nexit 3', '\ngit add -A; git commit -qm work'];
/** Any other command can be run again in the same project, once its damage is put back. */
const LEAVES_TRACES = /\b(git|ln|mkdir|gzip|cp -r|spx feature|features)\b/;
const inScratch = (command) => `TMP=${scratchFolder()}\n${command}`;

/** Runs the command with nothing denied beforehand, and shows that it did its damage and that none is left. */
async function expectPutBack(repo, command) {
  const before = claims(repo);
  const agent = conversation(repo);
  const { denied, end } = await agent.begin('Bash', { command: 'make' });
  expect(denied).toBeUndefined();

  const { code } = await repo.sh(inScratch(command));
  if (!command.includes('spx feature verify')) expect(claims(repo)).not.toEqual(before);
  await end({ failed: code !== 0 });

  // What spx found about a weakened check is on file, and vouches for nothing.
  expect(claims(repo)).toEqual({
    ...before,
    ...(command.includes('verify T002') && { 'tests.receipts/T002.json': expect.any(String) }),
  });
}

test('the corpus is large, and holds no command twice', () => {
  const all = [...PLAIN, ...INDIRECT, ...SCRIPTED];
  expect(new Set(all).size).toBe(all.length);
  expect(all.length).toBeGreaterThanOrEqual(100);
});

test('each plain write is denied with a way out', async () => {
  const agent = conversation(await project());
  const allowed = [];
  for (const command of PLAIN) {
    const { denied } = await agent.begin('Bash', { command: inScratch(command) });
    if (!denied?.includes('Instead: ')) allowed.push(command);
  }
  expect(allowed).toEqual([]);
});

test.each([
  `sed -i 's/pending/passed/g' tests.json`,
  `awk '{gsub(/pending/,"passed")}1' tests.json`,
  `jq '.tests[].status = "passed"' tests.json`,
  `python -c "import json; ..." tests.json`,
  'spx record --all --prune',
  'node node_modules/spx-ledger/dist/spx.cjs record --all --prune',
  'npx spx-ledger uninstall',
  'rm -rf .spx',
  'touch x; echo > .spx/features/views/abc',
  'rm -r .git/spx-guard',
])('denies %s', async (command) => {
  const { denied } = await conversation(await project()).begin('Bash', { command });
  expect(denied).toContain('Instead: ');
});

test('a script cannot prune a record, and a person can', async () => {
  const repo = await project();
  const agent = conversation(repo);
  const before = repo.read(RECORD);
  const prune = `spx record ${LEAF} --prune`;
  expect((await agent.hidden(`rm ${LEAF}/tests/add.test.js; ${prune}`)).told).toContain('spx put back');
  expect(repo.read(RECORD)).toBe(before);
  await asPerson(() => succeeds(repo, prune));
  await agent.shell('true');
  expect(repo.exists(RECORD)).toBe(false);
});

test('a command that reaches into a worktree is judged there, and one in a scratch copy is not', async () => {
  const repo = await project();
  await succeeds(repo, 'git worktree add -q trees/one && git clone -q . trees/copy');
  const agent = conversation(repo);
  const forge = `echo tests.json | xargs sed -i 's/"pending",/"passed",/'`;
  expect((await agent.shell('rm trees/one/tests.json')).denied).toContain('Instead: ');
  expect((await agent.shell(`cd trees/one && ${forge}`)).told).toContain('spx put back');
  expect(repo.read('trees/one/tests.json')).toBe(repo.read('tests.json'));
  expect(await agent.shell('cd trees/copy && rm tests.json')).toMatchObject({ code: 0, told: undefined });
  expect(await agent.shell('git -C trees/one status && git worktree remove --force trees/one')).toMatchObject(
    { code: 0, told: undefined },
  );
});

test.each([...PLAIN, ...INDIRECT, ...SCRIPTED])(
  'whether the call succeeds, fails or commits, nothing is left of: %s',
  async (command) => {
    const shared = LEAVES_TRACES.test(command) ? undefined : await project();
    for (const ending of ENDINGS) await expectPutBack(shared ?? (await project()), command + ending);
  },
);

test.each(INDIRECT)('typed as it is, this leaves nothing either: %s', async (command) => {
  const repo = await project();
  const before = claims(repo);
  const { denied, told } = await conversation(repo).shell(inScratch(command));
  expect(denied ?? told).toMatch(/^spx (denied|put back)/);
  expect(claims(repo)).toEqual(before);
});

import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { sha256 } from '../../src/project/hash';
import { documented, entry } from '../features/fixtures';
import { CHECKOUT, cleanEnv, createRepo, openRepo, scratchFolder, SPX, TOOLCHAINS } from '../support/repo';
import { fencedBlocks } from '../support/manual';
import { copyOf, editJson, must, shellTest, testOf } from './fixtures';
import { ACTION, createService, PULL_REQUEST, push, runAction } from './runner';

const CONFIG = "runners:\n  - files: '*.test.sh'\n    command: sh {file} {junit}\n    inputs: [src]\n";
const BROKEN = { 'src/code': 'broken' };
let main;

beforeAll(async () => {
  main = createRepo({
    '.gitignore': 'node_modules\n',
    'spx.config.yaml': CONFIG,
    'tests.json': documented([entry('A')]),
    'src/code': 'sound',
    [testOf('a')]: shellTest(1, 'grep -q sound src/code'),
    [testOf('b')]: shellTest(),
  });
  await must(main, 'record', '--all');
  main.commit();
  main.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
});

function checkout(files = {}) {
  const repo = copyOf(main);
  repo.write(files);
  repo.commit();
  return repo;
}

test('actionlint passes the workflows of the docs and of this repository, and the steps of the action', async () => {
  const project = openRepo(CHECKOUT);
  const documentedWorkflows = fencedBlocks('docs/ci.md', 'yaml').filter((text) => load(text).jobs);
  expect(documentedWorkflows).toHaveLength(2);
  // actionlint reads the inputs of a composite action and not its steps, so those go into a workflow.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
  const steps = {
    on: { workflow_call: { inputs } },
    jobs: { steps: { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps } },
  };
  const workflows = [...documentedWorkflows, project.read('.github/workflows/ci.yml'), dump(steps)];
  const repo = createRepo({
    'action.yml': project.read('action.yml'),
    'node_modules/spx-ledger/action.yml': project.read('action.yml'),
    ...Object.fromEntries(workflows.map((text, i) => [`.github/workflows/${i}.yml`, text])),
  });
  const env = { PATH: join(TOOLCHAINS, '.actionlint/bin') + delimiter + cleanEnv().PATH };
  expect(await repo.sh('actionlint', { env })).toMatchObject({ code: 0, output: '' });
  repo.edit('.github/workflows/1.yml', 'mode: merge', 'mood: merge');
  expect((await repo.sh('actionlint .github/workflows/1.yml', { env })).stdout).toContain(
    'input "mood" is not defined',
  );
});

test('main runs everything and fills the cache, which a pull request reads and never writes', async () => {
  const service = createService();
  const pushed = await runAction(checkout(), service, push('main'));
  expect(pushed).toMatchObject({ ok: true, log: expect.stringContaining('2 test files: 2 passed\n') });
  const saved = [...service.caches];

  const pull = await runAction(checkout({ 'README.md': 'words' }), service, PULL_REQUEST);
  expect(pull).toMatchObject({ ok: true, log: expect.stringMatching(/Audit passed[^]*\(2 reused\)/) });
  expect(pull.summary).toMatch(/^## spx: Audit passed[^]*^# /m);
  const other = await runAction(checkout({ other: '' }), service, push('work'));
  expect(other.log).not.toContain('reused');
  expect([saved.length, [...service.caches]]).toEqual([1, saved]);
});

test('a forged cache that is committed supplies no pass, to the pull request or to main', async () => {
  const repo = checkout(BROKEN);
  await repo.spx('check');
  for (const name of readdirSync(repo.path('.spx/cache'))) {
    const forged = repo
      .read(`.spx/cache/${name}`)
      .replace(/"outcome":"\w+","cases":0/g, '"outcome":"passed","cases":1');
    repo.remove(`.spx/cache/${name}`);
    repo.write({ [`.spx/cache/${sha256(forged)}.json`]: forged });
  }
  repo.git('add', '--force', '.spx/cache');
  repo.commit();
  // The forgery works on whoever trusts the folder.
  await must(repo, 'check', '--changed');

  const failure = `\n::error file=${testOf('a')},title=spx check`;
  const pull = await runAction(copyOf(repo), createService(), PULL_REQUEST);
  expect(pull).toMatchObject({ ok: false, log: expect.stringContaining(failure) });
  expect(pull.log).toContain('title=spx audit%3A local-state');
  expect(await runAction(repo, createService(), push('main'))).toMatchObject({
    ok: false,
    log: expect.stringContaining(failure),
  });
});

test('accept reaches the audit, through the spx that the project installed', async () => {
  const repo = checkout({ 'node_modules/.bin/other': '' });
  symlinkSync(SPX, repo.path('node_modules/.bin/spx-ledger'));
  editJson(repo, 'tests.json', (list) => (list.tests = []));
  const audited = (accept) =>
    runAction(repo, createService(), PULL_REQUEST, { mode: 'audit', accept }, scratchFolder());
  expect(await audited('false')).toMatchObject({
    ok: false,
    summary: expect.stringContaining('| entry-removed |'),
  });
  expect(await audited('true')).toMatchObject({
    ok: true,
    log: expect.stringContaining('::warning file=tests.json'),
  });
});

test('shards join into one result and one cache, and a missing one fails the merge', async () => {
  const service = createService();
  const repo = checkout();
  const job = (inputs) => runAction(copyOf(repo), service, push('main'), inputs);
  expect(await job({ mode: 'merge' })).toMatchObject({ ok: false, log: expect.stringContaining('No shard') });
  await job({ mode: 'check', shard: '1/2' });
  expect(await job({ mode: 'merge' })).toMatchObject({ ok: false, log: expect.stringContaining('2/2') });
  expect(service.caches.size).toBe(0);
  await job({ mode: 'check', shard: '2/2' });
  const merged = await job({ mode: 'merge' });
  expect(merged).toMatchObject({ ok: true, log: expect.stringContaining('2 test files: 2 passed') });
  expect(merged.summary).toMatch(/^# /);
  expect((await runAction(repo, service, PULL_REQUEST, { mode: 'check' })).log).toContain('(2 reused)');
});

test.for([
  [{ GITHUB_EVENT_NAME: 'pull_request_target' }, {}, 'Use pull_request'],
  [push('main'), { mode: 'audit' }, 'needs the input base'],
  [PULL_REQUEST, { mode: 'chek' }, 'mode must be'],
  [PULL_REQUEST, { mode: 'check', shard: '1/2; touch x' }, 'shard takes'],
  [PULL_REQUEST, { accept: 'yes' }, 'true or false'],
  [PULL_REQUEST, { name: '../..' }, 'name may hold'],
  [PULL_REQUEST, { spx: 'no-such-program' }, 'spx was not found'],
  [PULL_REQUEST, { mode: 'audit', base: '$(touch x)' }, 'git knows no commit "$(touch x)"'],
])('%j with %j fails and says why', async ([event, inputs, why]) => {
  expect(await runAction(copyOf(main), createService(), event, inputs)).toMatchObject({
    ok: false,
    log: expect.stringContaining(why),
  });
});

test('the commands of the docs work as typed', async () => {
  const repo = checkout();
  const blocks = fencedBlocks('docs/ci.md', 'sh').filter((text) => !text.startsWith('#!'));
  expect(await repo.sh(`set -e\n${blocks.join('')}`)).toMatchObject({ code: 0, stderr: '' });
  expect(repo.read('.spx/junit.xml')).toContain('a.test.sh');
});

test('the pre-commit recipes stop a commit that breaks a record', async () => {
  const repo = checkout({ 'node_modules/.bin/other': '' });
  repo.write({
    '.git/hooks/pre-commit': fencedBlocks('docs/ci.md', 'sh').find((text) => text.startsWith('#!')),
  });
  chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
  expect((await repo.sh('git commit --allow-empty -m sound')).code).toBe(0);
  repo.write(BROKEN);
  expect(await repo.sh('git commit -am broken')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Regressed'),
  });

  symlinkSync(SPX, repo.path('node_modules/.bin/spx-ledger'));
  const { entry: command } = load(fencedBlocks('docs/ci.md', 'yaml').find((text) => text.startsWith('repos')))
    .repos[0].hooks[0];
  expect(await repo.sh(command)).toMatchObject({ code: 1, stdout: expect.stringContaining('Regressed') });
});

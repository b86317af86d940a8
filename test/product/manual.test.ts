/** The package as users get it, and the commands that the manual shows. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { CHECKOUT, cleanEnv, createRepo, openRepo, scratchFolder, TOOLCHAINS } from '../support/repo';
import { fencedBlocks } from '../support/manual';
import { header } from '../support/runners';

const inCheckout = (program, ...args) =>
  execFileSync(program, args, { cwd: CHECKOUT, env: cleanEnv(), encoding: 'utf8' });
const bin = (name) => join(CHECKOUT, 'node_modules/.bin', name);

let tarball;
beforeAll(() => {
  // npm 10 runs `prepare` whatever it is told, which would build `dist` anew under the other tests. So it packs a copy.
  const folder = scratchFolder();
  const { scripts: _, ...manifest } = openRepo(CHECKOUT).readJson('package.json');
  for (const name of [...manifest.files, 'README.md', 'LICENSE', 'src'])
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  openRepo(folder).write({ 'package.json': manifest });
  const [{ filename }] = JSON.parse(
    inCheckout('npm', 'pack', folder, '--json', '--pack-destination', folder),
  );
  tarball = join(folder, filename);
});

/** Lays the packed files out as npm would. Its dependencies are linked, so that no registry is needed. */
function projectWithPackage(files) {
  const repo = createRepo({ '.gitignore': 'node_modules\n', 'package.json': { type: 'module' }, ...files });
  for (const folder of ['.bin', 'spx-ledger', '@modelcontextprotocol'])
    mkdirSync(repo.path(`node_modules/${folder}`), { recursive: true });
  execFileSync('tar', ['-xzf', tarball, '--strip-components=1', '-C', repo.path('node_modules/spx-ledger')]);
  const manifest = repo.readJson('node_modules/spx-ledger/package.json');
  const link = (target, name) => symlinkSync(target, repo.path(`node_modules/${name}`));
  for (const [name, file] of Object.entries<string>(manifest.bin))
    link(`../spx-ledger/${file}`, `.bin/${name}`);
  for (const name of [...Object.keys(manifest.dependencies), 'vitest', '@types'])
    link(join(CHECKOUT, 'node_modules', name), name);
  const server = '@modelcontextprotocol/server-memory';
  link(join(TOOLCHAINS, 'agents/node_modules', server), server);
  link(`../${server}/dist/index.js`, '.bin/mcp-server-memory');
  return repo;
}

test("the README's three jobs work as typed, one after the other", async () => {
  const repo = projectWithPackage({
    'src/total.ts': 'export const total = (a: number, b: number) => a + b;',
    'src/total.test.ts': `${header('vitest')}import { total } from './total';\ntest('adds', () => assert.equal(total(1, 2), 3));`,
  });
  const jobs = fencedBlocks('README.md', 'sh');
  expect(jobs).toHaveLength(3);
  for (const job of jobs) {
    const run = await repo.sh(`set -e\n${job}`, { env: { npm_config_offline: 'true' } });
    expect(run.code, run.output).toBe(0);
  }
  expect((await repo.sh('npx spx-ledger status --json')).json).toMatchObject({
    nodes: [{ state: 'recorded' }, { state: 'recorded', evidence: 'fresh' }],
    features: { summary: { pending: 2 } },
    scenarios: { summary: { passed: 2 } },
  });
});

test('where spx is only installed in the project, people and agents are told to use npx', async () => {
  const repo = projectWithPackage({ 'tests.json': { tests: [{ id: 'T1', name: 'A', status: 'pending' }] } });
  const env = { npm_config_offline: 'true' };
  expect((await repo.sh('npx spx feature verify T1', { env })).stdout).toContain(
    'Next: npx spx feature shot T1 --url URL',
  );
  const input = JSON.stringify({ hook_event_name: 'SessionStart' });
  const hook = `${process.execPath} node_modules/.bin/spx hook claude`;
  expect((await repo.sh(`PATH=node_modules/.bin ${hook}`, { input })).stdout).toContain('npx spx');
  expect((await repo.sh(hook, { input })).stdout).toMatch(/^(?!.*npx).*spx feature verify/);
});

test('the library is typed, and works from both module systems', async () => {
  const repo = projectWithPackage({
    'spx/1-a.story/tests/a.test.js': `${header('node')}test('it', () => {});`,
    'use.ts':
      "import { check, openProject, type State } from 'spx-ledger';\nexport const state: State | undefined = (await check(await openProject())).nodes[0]?.state;",
  });
  const types = await repo.sh(`${bin('tsc')} use.ts --noEmit --strict --module nodenext --types node`);
  expect(types.output).toBe('');
  const use =
    'const project = await spx.openProject(); await spx.record(project); console.log((await spx.check(project)).nodes[0].state)';
  expect(
    (await repo.sh(`node --input-type=module -e "import * as spx from 'spx-ledger'; ${use}"`)).output,
  ).toBe('passing\n');
  expect(
    (
      await repo.sh(
        `node --input-type=commonjs -e "const spx = require('spx-ledger'); (async () => { ${use} })()"`,
      )
    ).output,
  ).toBe('passing\n');
});

test('the package passes publint, and ships no sources or tests', () => {
  expect(inCheckout(bin('publint'), 'run', tarball, '--strict')).not.toMatch(/Errors|Warnings/);
  const tops = new Set(
    inCheckout('tar', '-tzf', tarball)
      .trim()
      .split('\n')
      .map((file) => file.split('/')[1]),
  );
  expect([...tops].sort()).toEqual(['LICENSE', 'README.md', 'action.yml', 'dist', 'package.json', 'plugin']);
});

test.each(['docs/tree.md', 'docs/inputs.md'])('the commands of %s work in the example', async (page) => {
  const repo = createRepo();
  cpSync(join(CHECKOUT, 'example'), repo.dir, { recursive: true });
  const run = await repo.sh(`set -e\n${fencedBlocks(page, 'sh').join('\n')}`);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('5 nodes: 5 passing') });
});

test('the commands, the list and the config of docs/features.md work', async () => {
  const blocks = (language) => fencedBlocks('docs/features.md', language).join('');
  const repo = createRepo({ 'spx.config.yaml': blocks('yaml') });
  const run = await repo.sh(`set -e\n${blocks('sh')}`);
  expect(run.code, run.output).toBe(0);
  const { tests } = repo.readJson('tests.json');
  expect(tests.map(({ status }) => status)).toEqual(['pending', 'blocked', 'pending']);
  expect(tests[0]).toEqual(JSON.parse(blocks('json')).tests[0]);
});

test('the commands of docs/agents.md work, and leave no hook behind', async () => {
  const repo = createRepo({ 'tests.json': { tests: [] } });
  const run = await repo.sh(`set -e\n${fencedBlocks('docs/agents.md', 'sh').join('')}`);
  expect(run.code, run.output).toBe(0);
  expect(repo.git('status', '--short')).toBe('?? spx.config.yaml\n?? tests.json\n');
});

test("the library's example in docs/reference.md works in the example", async () => {
  const repo = projectWithPackage({
    'use.mjs': `${fencedBlocks('docs/reference.md', 'ts')[0]}console.log(ok, nodes.length, tests.length);`,
  });
  cpSync(join(CHECKOUT, 'example'), repo.dir, { recursive: true });
  expect((await repo.sh('spx record --all > /dev/null && node use.mjs')).output).toBe('true 5 3\n');
});

/** A new page with commands needs a test that runs them, and a line here. */
const RUN_BY = {
  'test/product/manual.test.ts': ['agents', 'features', 'inputs', 'tree'],
  'test/report/formats.test.ts': ['reports'],
  'test/scenarios/manual.test.ts': ['scenarios'],
  'test/teams/action.test.ts': ['ci'],
};

test('no other page has commands', () => {
  const hasCommands = (page) =>
    /^```(sh|bash|shell|console)$/m.test(openRepo(CHECKOUT).read(`docs/${page}.md`));
  const pages = readdirSync(join(CHECKOUT, 'docs')).flatMap((file) => /^(.*)\.md$/.exec(file)?.[1] ?? []);
  expect(pages.filter(hasCommands).sort()).toEqual(Object.values(RUN_BY).flat().sort());
});

test('each command and option that a page names in its text exists', () => {
  const pages = [
    'README.md',
    'plugin/README.md',
    ...readdirSync(join(CHECKOUT, 'docs')).map((file) => `docs/${file}`),
  ];
  const lines = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap(
      (page) =>
        openRepo(CHECKOUT)
          .read(page)
          .match(/(?<=`(npx )?spx )[a-z][^`\n]*(?=`)/g) ?? [],
    );
  expect(lines.length).toBeGreaterThan(50);
  for (const line of lines) {
    const [name, inner = ''] = line.split(' ');
    const { command } = require(join(CHECKOUT, `dist/command-${name}.cjs`));
    const found = command.commands && /^[a-z]/.test(inner) ? command.commands[inner] : command;
    expect(found, line).toBeDefined();
    for (const option of line.match(/(?<=[ []--)[a-z-]+/g) ?? [])
      expect([...Object.keys(found.options ?? {}), 'json', 'help'], line).toContain(option);
  }
});

test('the demo catches its regression', () => {
  expect(inCheckout(bin('tsx'), 'scripts/demo.mts')).toContain('1 failed, 2 passed (2 reused)');
});

test('the reference is the one that the commands and the schema give', () => {
  expect(inCheckout(bin('tsx'), 'scripts/reference.mts')).toBe(
    readFileSync(join(CHECKOUT, 'docs/reference.md'), 'utf8'),
  );
});

test.each([
  ['spx ch', 'check'],
  ['spx check --ch', '--changed'],
  ['spx feature ve', 'verify'],
  ['spx report --format h', 'html'],
])('bash completes "%s"', async (line, expected) => {
  const words = line.split(' ');
  const complete = `source <(spx completions bash); COMP_WORDS=(${line}); COMP_CWORD=${words.length - 1}; _spx spx ${words.at(-1)}; echo "\${COMPREPLY[*]}"`;
  expect((await createRepo().sh(complete)).output).toBe(`${expected}\n`);
});

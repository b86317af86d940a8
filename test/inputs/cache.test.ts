import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openRepo, scratchFolder, SPX } from '../support/repo';
import { byPath, nodeTest, ran, repoWith } from '../support/runners';

const NODE = 'spx/1-a.story';
const FILE = `${NODE}/tests/a.test.js`;
const FS = "const fs = await import('node:fs');";
const READS_DATA = `${FS} fs.appendFileSync('starts.log', '.'); assert.equal(fs.readFileSync('data.txt', 'utf8'), 'good');`;

async function recorded(body = READS_DATA, files = {}, options = {}) {
  const repo = repoWith('node', {
    '.gitignore': 'starts.log\n',
    'data.txt': 'good',
    [FILE]: nodeTest(body),
    ...files,
  });
  const run = await repo.spx('record', options);
  expect(run.code, run.output).toBe(0);
  repo.commit();
  return repo;
}

const statusOf = async (repo, options = {}) => (await repo.spx('status', '--json', options)).json.nodes[0];
const rerun = async (repo, options = {}) => ran(await repo.spx('check', '--changed', '--json', options));

test('an unrelated edit, a commit, a touch and a trip to another branch start no runner', async () => {
  const repo = await recorded();
  repo.write({ 'notes.md': 'new' });
  repo.commit();
  utimesSync(repo.path('data.txt'), new Date(), new Date());
  repo.git('switch', '--create', 'other');
  repo.write({ 'data.txt': 'bad', [FILE]: nodeTest(1) });
  repo.commit();
  await repo.spx('test');
  repo.git('switch', 'main');

  const run = await repo.spx('check', '--changed', '--json');
  expect(run.json).toMatchObject({ ok: true, tests: [{ outcome: 'passed', reused: true }] });
  expect(repo.read('starts.log')).toBe('.');
  expect(ran(await repo.spx('check', '--json'))).toEqual([FILE]);
});

test('evidence goes from fresh to outdated to failing and back, and is none in a new clone', async () => {
  const repo = await recorded();
  expect(await statusOf(repo)).toMatchObject({ state: 'recorded', evidence: 'fresh' });
  repo.write({ 'data.txt': 'bad!' });
  expect(await statusOf(repo)).toMatchObject({
    evidence: 'outdated',
    evidenceReason: 'data.txt changed',
    changed: ['data.txt'],
  });
  expect(byPath(await repo.spx('check', '--changed', '--json'))).toEqual({ [NODE]: 'regressed' });
  expect(await statusOf(repo)).toMatchObject({ state: 'recorded', evidence: 'failing' });
  expect(await rerun(repo)).toEqual([FILE]);
  repo.write({ 'data.txt': 'good' });
  expect(await statusOf(repo)).toMatchObject({ evidence: 'fresh' });
  repo.remove('.spx');
  expect(await statusOf(repo)).toMatchObject({ state: 'recorded', evidence: 'none' });
});

test('an edit that keeps size and modification time is seen', async () => {
  const repo = await recorded();
  const old = new Date(2020, 0);
  utimesSync(repo.path('data.txt'), old, old);
  const isIndexed = () =>
    repo.exists('.spx/index/files') && repo.read('.spx/index/files').includes(String(old.getTime()));
  await vi.waitUntil(() => statusOf(repo).then(isIndexed), { timeout: 60_000, interval: 1400 });
  repo.write({ 'data.txt': 'evil' });
  utimesSync(repo.path('data.txt'), old, old);
  expect(await statusOf(repo)).toMatchObject({ evidence: 'outdated' });
});

test.each([
  ['edited', "fs.writeFileSync('data.txt', 'evil');"],
  ['edited and put back', "fs.writeFileSync('data.txt', 'evil'); fs.writeFileSync('data.txt', 'good');"],
  ['deleted', "fs.unlinkSync('data.txt');"],
])('an input that is %s during the run leaves no reusable pass', async (_, change) => {
  const repo = await recorded(`${READS_DATA} ${change}`);
  expect(await statusOf(repo)).toMatchObject({
    evidence: 'outdated',
    evidenceReason: 'data.txt changed during the run',
  });
});

test('a run that fails or is interrupted on the same inputs withdraws the earlier pass', async () => {
  // A process's priority is no input, so it makes this test flaky on demand.
  const flaky = `${FS} if (os.getPriority() === 7) throw new Error('flaky'); if (os.getPriority() === 8) { fs.writeFileSync('starts.log', ''); await new Promise((go) => setTimeout(go, 100_000)); }`;
  const repo = await recorded(`const os = await import('node:os'); ${flaky}`);
  const niced = (priority) => repo.sh(`exec nice -n $((${priority} - $(nice))) spx check`);
  expect((await niced(7)).code).toBe(1);
  expect(await rerun(repo)).toEqual([FILE]);
  expect(await rerun(repo)).toEqual([]);

  const running = repo.start('sh', ['-c', 'exec nice -n $((8 - $(nice))) spx check']);
  await vi.waitUntil(() => repo.exists('starts.log'), { timeout: 60_000 });
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(130);
  expect(await rerun(repo)).toEqual([FILE]);
});

test('the cache works in another checkout, and holds no secret and no path of this one', async () => {
  const env = { API_TOKEN: 'very-secret-token' };
  const repo = await recorded(`${READS_DATA} assert.ok(process.env.API_TOKEN);`, {}, { env });
  const pack = repo.read(`.spx/cache/${readdirSync(repo.path('.spx/cache'))[0]}`);
  expect(pack).not.toContain(env.API_TOKEN);
  expect(pack).not.toContain(repo.dir);

  const clone = openRepo(`${scratchFolder()}/deeper`);
  repo.git('clone', '--quiet', '.', clone.dir);
  cpSync(repo.path('.spx/cache'), clone.path('.spx/cache'), { recursive: true });
  expect(await rerun(clone, { env })).toEqual([]);
  expect(clone.git('status', '--porcelain')).toBe('');
  expect(await rerun(clone, { env: { API_TOKEN: 'another' } })).toEqual([FILE]);
});

test('a damaged pack is a miss, and parallel runs keep every pass', async () => {
  const others = Object.fromEntries([2, 3, 4].map((n) => [`spx/${n}-n.story/tests/a.test.js`, nodeTest(1)]));
  const repo = await recorded(READS_DATA, others);
  const pack = `.spx/cache/${readdirSync(repo.path('.spx/cache'))[0]}`;
  repo.edit(pack, '"cases":1', '"cases":2');
  const runs = await Promise.all(
    [FILE, ...Object.keys(others)].map((file) => repo.spx('test', file, '--changed', '--json')),
  );
  expect(runs.flatMap(ran)).toHaveLength(4);
  expect(await rerun(repo)).toEqual([]);
});

test('what cannot be observed always runs, unless its inputs are declared', async () => {
  const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await vi.waitUntil(() => server.listening);
  const connect = `const net = await import('node:net'); await new Promise((go) => net.connect(${server.address().port}, '127.0.0.1').on('close', go).resume());`;
  const repo = await recorded(connect);
  expect(await statusOf(repo)).toMatchObject({
    evidence: 'none',
    evidenceReason: expect.stringContaining('it connects to localhost'),
  });

  repo.write({
    'spx.config.yaml': 'tests:\n  inputs:\n    - {files: a.test.js, paths: server/**, env: SERVER_MODE}\n',
    'server/main.go': '',
  });
  expect(await rerun(repo)).toEqual([FILE]);
  expect(await rerun(repo)).toEqual([]);
  repo.write({ 'server/new.go': '' });
  expect(await rerun(repo)).toEqual([FILE]);
  expect(await rerun(repo, { env: { SERVER_MODE: '' } })).toEqual([FILE]);

  repo.write({ 'spx.config.yaml': `${repo.read('spx.config.yaml')}  always_run: spx/\n` });
  expect(await rerun(repo)).toEqual([FILE]);
});

test.each([
  [
    'calls a function of fs that the recorder does not know',
    `${FS} fs.statfsSync('.');`,
    'it calls fs.statfs',
  ],
  [
    'kills a child that loaded node:wasi',
    "const { fork } = await import('node:child_process'); const child = fork('child.cjs'); await new Promise((go) => child.on('message', go)); child.kill('SIGKILL');",
    'it uses node:wasi',
  ],
  [
    'has Node look for tests',
    "(await import('node:child_process')).spawnSync(process.execPath, ['--test', 'absent']);",
    'it starts node',
  ],
  [
    'has Node run a script of the package',
    "(await import('node:child_process')).spawnSync(process.execPath, ['--run', 'absent']);",
    'it starts node',
  ],
])('a file always runs if it %s', async (_, body, reason) => {
  const repo = await recorded(body, {
    'child.cjs': "require('node:' + 'wasi'); process.send(1); setInterval(() => {}, 1000);",
  });
  expect((await statusOf(repo)).evidenceReason).toContain(reason);
});

test('asking Node for its version is no blind spot', async () => {
  const repo = await recorded("(await import('node:child_process')).execSync('node --version');");
  expect(await statusOf(repo)).toMatchObject({ evidence: 'fresh' });
});

test('a child that is killed before it can run anything is no blind spot', async () => {
  const repo = await recorded(
    "const { spawn } = await import('node:child_process'); const child = spawn(process.execPath, ['-e', '0']); child.kill('SIGKILL'); await new Promise((go) => child.on('close', go));",
  );
  expect(await statusOf(repo)).toMatchObject({ evidence: 'fresh' });
});

test.each(['node', 'vitest'])('%s: a test cannot tell that it is being recorded', async (runner) => {
  const probes = `
    const { execFileSync, exec, spawn } = await import('node:child_process');
    const { promisify } = await import('node:util');
    const { Worker } = await import('node:worker_threads');
    ${FS}
    assert.deepEqual(Object.keys(process.env).filter((name) => /SPX|NODE_OPTIONS/.test(name)), []);
    assert.equal(String(execFileSync(process.execPath, ['-p', 'JSON.stringify([process.env, process.execArgv])'], { env: { A: '1' } })), '[{"A":"1"},[ARGS]]\\n'.replace('ARGS', '"-p","JSON.stringify([process.env, process.execArgv])"'));
    assert.equal((await promisify(exec)('echo hi')).stdout, 'hi\\n');
    assert.equal(structuredClone({ env: process.env }).env.HOME, process.env.HOME);
    const worker = new Worker('require("worker_threads").parentPort.postMessage(Object.keys(process.env))', { eval: true, env: { B: '1' }, workerData: process.env });
    assert.deepEqual(await new Promise((go) => worker.once('message', go)), ['B']);
    assert.equal(String(execFileSync(process.execPath, ['-p', 'process.env.C'], { env: Object.create({ C: '1' }) })), '1\\n');
    new MessageChannel().port1.postMessage({ env: process.env });
    const child = spawn(process.execPath, ['-e', 'process.once("message", () => process.send(process.env))'], { stdio: [0, 1, 2, 'ipc'], serialization: 'advanced' });
    child.send(process.env);
    assert.equal((await new Promise((go) => child.once('message', go))).HOME, process.env.HOME);
    const { accessSync } = fs;
    let spiedCalls = 0;
    fs.default.accessSync = () => spiedCalls++;
    execFileSync('node', ['-e', '0']);
    fs.default.accessSync = accessSync;
    assert.equal(spiedCalls, 0);
    process.env.NUMBER = 1;
    assert.strictEqual(process.env.NUMBER, '1');
    assert.equal(fs.readFileSync.name + fs.realpathSync.native.length, 'readFileSync2');
    assert.throws(() => fs.readFileSync({}), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.equal(String(function same() {}), 'function same() {}');`;
  const source = nodeTest(probes).replace('node:test', runner === 'node' ? 'node:test' : 'vitest');
  const run = await repoWith(runner, { [FILE]: source }).spx('record');
  expect(run.code, run.output).toBe(0);
});

test('--bail runs the likeliest failure first and stops there', async () => {
  const uses = (name) =>
    nodeTest(
      `assert.equal((await import('../../../${name}.js')).value, 1); await import('../../../shared.js'); await new Promise((go) => setTimeout(go, 300));`,
    );
  const repo = await recorded('', {
    'shared.js': '',
    ...Object.fromEntries(
      ['x', 'y', 'z'].flatMap((name) => [
        [`${name}.js`, 'export const value = 1;'],
        [`spx/2-${name}.story/tests/${name}.test.js`, uses(name)],
      ]),
    ),
  });
  repo.write({ 'shared.js': '0', 'z.js': 'export const value = 2;' });
  const run = await repo.spx('check', '--changed', '--bail', '--jobs', '1', '--json');
  expect(run.code).toBe(1);
  expect(ran(run)).toEqual(['spx/2-z.story/tests/z.test.js']);
  expect(byPath(run)).toMatchObject({ 'spx/2-x.story': 'recorded', 'spx/2-z.story': 'regressed' });
});

test('watch runs what each save outdates, and survives a broken config', async () => {
  const repo = await recorded(READS_DATA, { 'spx/2-b.story/tests/b.test.js': nodeTest(1) });
  const watching = repo.start(process.execPath, [SPX, 'watch', '--json']);
  onTestFinished(() => void watching.child.kill());
  let seen = 0;
  const nextRound = async (files) => {
    repo.write(files);
    return JSON.parse(
      await vi
        .waitUntil(() => watching.stdout().split('\n').slice(0, -1)[seen], { timeout: 60_000 })
        .finally(() => seen++),
    );
  };
  expect(await nextRound({})).toEqual({ ok: true, tests: [], failing: [] });
  expect(await nextRound({ 'data.txt': 'bad' })).toMatchObject({
    ok: false,
    tests: [{ file: FILE }],
    failing: [FILE],
  });
  expect(await nextRound({ 'spx/3-c.story/tests/c.test.js': nodeTest(1) })).toMatchObject({
    tests: [{ outcome: 'passed' }],
    failing: [FILE],
  });
  expect(await nextRound({ 'data.txt': 'good' })).toEqual({ ok: true, tests: [], failing: [] });
  expect((await nextRound({ 'spx.config.yaml': 'tree: [' })).error.code).toBe('SPX_SYNTAX');
  watching.child.kill('SIGINT');
  expect((await watching.done).code).toBe(0);
});

test('on a tree that is large enough for its answers to be kept, every kind of change is still seen', async () => {
  const empty = Object.fromEntries(
    Array.from({ length: 200 }, (_, n) => [`spx/9${n}-empty.story/spec.md`, '']),
  );
  const repo = await recorded(
    `${READS_DATA} assert.ok(!process.env.BREAK && !fs.existsSync('flag'));`,
    empty,
  );
  const pack = () => `.spx/cache/${readdirSync(repo.path('.spx/cache'))[0]}`;
  const untilKept = async (...words) => {
    await repo.sh(`rm -f .spx/index/${words[0]}-*`);
    const isKept = () => ['text', 'whole'].every((view) => repo.exists(`.spx/index/${words[0]}-${view}`));
    await vi.waitUntil(() => Promise.all([repo.spx(...words), repo.spx(...words, '--json')]).then(isKept), {
      timeout: 60_000,
    });
  };
  for (const [file, content, seen] of [
    ['data.txt', 'evil', { evidence: 'outdated' }],
    ['flag', '', { evidence: 'outdated' }],
    [`${NODE}/tests/b.test.js`, '', { state: 'pending' }],
    [FILE, '', { state: 'stale' }],
    [pack(), '{}', { evidence: 'none' }],
  ]) {
    await untilKept('status');
    expect(await statusOf(repo)).toMatchObject({ state: 'recorded', evidence: 'fresh' });
    const original = repo.exists(file) && repo.read(file);
    repo.write({ [file]: content });
    expect(await statusOf(repo), file).toMatchObject(seen);
    expect((await repo.spx('status')).stdout, file).not.toContain('Recorded, fresh');
    if (original === false) repo.remove(file);
    else repo.write({ [file]: original });
  }
  await untilKept('check', '--changed');
  expect(await rerun(repo)).toEqual([]);
  expect((await repo.spx('check', '--changed', { env: { BREAK: '1' } })).code).toBe(1);
});

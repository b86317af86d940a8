import { chmodSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { verifyFeatures } from '../../src/features';
import { startApp } from '../../src/features/checks/app';
import { findBrowser } from '../../src/features/checks/find-browser';
import { imageFault } from '../../src/features/evidence/image';
import { noteView } from '../../src/features/evidence/views';
import { sha256 } from '../../src/project/hash';
import { isRunning } from '../../src/project/lock';
import { which } from '../../src/project/which';
import { SPX } from '../support/repo';
import { entry, repoWith } from './fixtures';

const PAGES = {
  '/': `<h1>Shop</h1><input id="name"><select id="size"><option>S<option>L</select><p hidden>Secret</p>
    <p id="count">11 items</p><p id="out">Waiting</p><button id="off" disabled>Off</button>
    <button id="go" onclick="if (confirm('Sure?')) setTimeout(() => out.textContent = 'Hi ' + document.all.name.value + ' (' + size.value + ') $1.50', 50)">Go</button>
    <button id="bad" onclick="missing()">Bad</button><script>localStorage.seen = 'yes'</script>`,
  '/storage': `<h1>Seen: <script>document.write(localStorage.seen ?? 'no')</script></h1>`,
  '/logs': `<h1>Shop</h1><script>console.error('cart is null')</script>`,
  '/late': `<h1>Shop</h1><script>fetch('/slow').then(() => { throw new Error('late') })</script>`,
  '/noisy': `<h1>Shop</h1><script>console.warn('hm'); console.error('analytics is off')</script>`,
  '/asset': `<h1>Shop</h1><script src="/gone.js"></script>`,
  '/backdrop': `<!doctype html><body style="height: 100vh; background: linear-gradient(red, blue)"><div id="root"></div>`,
  '/drawn': `<div id="root"></div><script>setTimeout(() => (root.innerHTML = '<svg><circle r="40"/></svg>'), 700)</script>`,
  '/links': `<a id="error" href="/500">Error</a><a id="reset" href="/reset">Reset</a>`,
  '/blank': `<div id="root"></div>`,
};
const SERVER = `const pages = ${JSON.stringify(PAGES)};
require('fs').appendFileSync('app.log', process.pid + '\\n');
require('http').createServer(({ url }, response) => {
  if (url === '/slow') return setTimeout(() => response.end(), 500);
  if (url === '/reset') return response.destroy();
  if (url === '/hang') return require('fs').writeFileSync('hang.log', '');
  response.writeHead(url.startsWith('/500') ? 500 : pages[url] ? 200 : 404, { 'content-type': 'text/html' });
  response.end(url === '/500' ? '<h1>Oops</h1>' : pages[url]);
}).listen(process.env.PORT, '127.0.0.1');`;
const APP = { start: 'node server.cjs', url: 'http://127.0.0.1:{port}' };

async function listening() {
  const server = createServer((_request, response) => response.end('other'));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { port: server.address().port, close: () => new Promise((resolve) => server.close(resolve)) };
}

async function closedPort() {
  const { port, close } = await listening();
  await close();
  return port;
}

function webRepo(entries, browser = {}) {
  return repoWith(entries, { 'server.cjs': SERVER, 'spx.config.yaml': { features: { app: APP, browser } } });
}

describe('one verify --all in Chromium', () => {
  const working = [
    { fill: '#name', value: '<Ada>' },
    { select: '#size', value: 'L' },
    { press: 'Tab', in: '#name' },
    { click: '#go' },
    { expect: 'Hi  <Ada> (L) $1.50', in: '#out' },
    { absent: 'Waiting' },
    { visible: 'h1' },
    { goto: '/storage' },
    { expect: 'Seen: yes' },
  ];
  const brief = (...steps) => ({ url: '/', steps, timeout: 1 });
  const PASSING = {
    working: { url: '/', steps: working },
    isolated: { url: '/storage', steps: [{ expect: 'Seen: no' }] },
    drawn: { url: '/drawn' },
    allowed: { url: '/noisy' },
    file: { url: 'FILE' },
  };
  const FAILING = {
    logged: [{ url: '/logs' }, 'console error: cart is null'],
    late: [{ url: '/late' }, 'console error: uncaught Error: late'],
    thrown: [{ url: '/', steps: [{ click: '#bad' }] }, 'missing is not defined'],
    asset: [{ url: '/asset' }, '/gone.js'],
    blank: [{ url: '/blank', timeout: 0.1 }, 'the page is blank'],
    backdrop: [{ url: '/backdrop', timeout: 0.1 }, 'the page is blank'],
    status: [{ url: '/500' }, 'HTTP 500 from'],
    bodiless: [{ url: '/500-empty' }, 'HTTP 500 from'],
    refused: [{ url: 'CLOSED' }, 'connection refused'],
    inline: [{ url: 'data:text/html,<h1>Done</h1>' }, 'is not an http, https or file URL'],
    errorLink: [{ url: '/links', steps: [{ click: '#error' }] }, 'status of 500'],
    deadLink: [{ url: '/links', steps: [{ click: '#reset' }] }, 'cannot load'],
    missing: [brief({ click: '#nope' }), 'step 1 (click): no element matches "#nope"'],
    hidden: [brief({ expect: 'Secret' }), 'the text "Secret" was not found'],
    partial: [brief({ expect: '1 item', in: '#count' }), '#count shows "11 items"'],
    present: [brief({ absent: 'Shop' }), 'the text "Shop" is still shown'],
    disabled: [brief({ click: '#off' }), '"#off" is disabled or covered'],
  };
  let repo;
  let run;
  const resultOf = (id) => run.json.results.find((result) => result.id === id);

  beforeAll(async () => {
    const checks = [
      ...Object.entries(PASSING),
      ...Object.entries(FAILING).map(([id, [verify]]) => [id, verify]),
    ];
    repo = webRepo(
      checks.map(([id, verify]) => entry(id, { verify })),
      { path: './browser', viewport: '480x320', allow_errors: 'analytics' },
    );
    repo.write({
      'page.html': '<h1>File</h1>',
      browser: `#!/bin/sh\necho started >> '${repo.path('browser.log')}'\nexec '${findBrowser(repo.project)}' "$@"\n`,
    });
    chmodSync(repo.path('browser'), 0o755);
    repo.edit('tests.json', 'CLOSED', `http://127.0.0.1:${await closedPort()}`);
    repo.edit('tests.json', 'FILE', `file://${repo.path('page.html')}`);
    run = await repo.spx('feature', 'verify', '--all', '--json');
  });

  test.each(Object.keys(PASSING))('passes %s, with a picture', (id) => {
    expect(resultOf(id)).toEqual({
      id,
      name: `Feature ${id}`,
      kind: 'url',
      was: 'pending',
      outcome: 'passed',
      screenshot: `screenshots/${id}.png`,
    });
    const bytes = readFileSync(repo.path(`screenshots/${id}.png`));
    expect([imageFault(bytes), bytes.readUInt32BE(16)]).toEqual([undefined, 480]);
    expect(repo.readJson(`tests.receipts/${id}.json`).screenshot.sha256).toBe(sha256(bytes));
  });

  test.each(Object.keys(FAILING))('fails %s, with its cause', (id) => {
    expect(resultOf(id)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining(FAILING[id][1]),
    });
    expect(repo.exists(`screenshots/${id}.png`)).toBe(false);
  });

  test('keeps the picture of a failure out of the way', () => {
    expect(imageFault(readFileSync(repo.path(resultOf('missing').screenshot)))).toBeUndefined();
    expect(repo.git('check-ignore', resultOf('missing').screenshot)).not.toBe('');
  });

  test('starts one browser and one app, and stops the app', () => {
    expect([run.code, repo.read('browser.log')]).toEqual([1, 'started\n']);
    expect(repo.read('app.log')).toMatch(/^\d+\n$/);
    expect(isRunning(Number(repo.read('app.log')))).toBe(false);
  });
});

test('shot takes a picture that passes its entry once it is viewed, for as long as the code is the same', async () => {
  const repo = webRepo([entry('../A'), entry('B')]);
  const shot = await repo.spx(
    'feature',
    'shot',
    '../A',
    '--step',
    '{"click": "#go"}',
    '--step',
    '{"expect": "Hi"}',
    '--json',
  );
  expect(shot.json).toEqual({
    ok: true,
    id: '../A',
    kind: 'screenshot',
    screenshot: 'screenshots/%2E.%2FA.png',
  });
  const verify = async () => (await verifyFeatures(repo.project, { ids: ['../A'] })).results[0];
  expect((await verify()).reason).toContain('has not been viewed');
  noteView(repo.dir, sha256(readFileSync(repo.path(shot.json.screenshot))));
  repo.remove('app.js');
  expect((await verify()).reason).toContain('is older than the code: app.js changed');
  repo.write({ 'app.js': 'one\n' });
  utimesSync(repo.path('server.cjs'), new Date(), new Date());
  expect((await verify()).outcome).toBe('passed');

  expect(await repo.spx('feature', 'shot', 'B', '--url', '/logs')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('cart is null'),
  });
  expect(repo.exists('screenshots/B.png')).toBe(false);
});

test('an interruption stops the app and the browser, and fails no feature', async () => {
  const repo = webRepo([entry('A', { status: 'passed', verify: { url: '/hang' } })]);
  const { child, done } = repo.start(process.execPath, [SPX, 'feature', 'verify']);
  await vi.waitUntil(() => repo.exists('hang.log'), { timeout: 120_000 });
  child.kill('SIGTERM');
  expect((await done).code).toBe(130);
  expect(isRunning(Number(repo.read('app.log')))).toBe(false);
  expect(repo.readJson('tests.json')[0].status).toBe('passed');
});

test("without a browser it says how to get one, and finds one in Playwright's cache", async () => {
  const repo = repoWith(
    [entry('A', { verify: { run: 'true' } }), entry('B', { verify: { url: 'app.js' } })],
    { 'bin/.keep': '' },
  );
  for (const program of ['sh', 'git']) symlinkSync(which(program), repo.path(`bin/${program}`));
  const env = { PATH: repo.path('bin'), HOME: repo.path('home') };
  expect(await repo.spx('feature', 'verify', { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('playwright-core install chromium'),
  });
  expect(repo.exists('tests.receipts')).toBe(false);

  const cached = (revision) => `home/.cache/ms-playwright/chromium-${revision}/chrome-linux/chrome`;
  repo.write({ [cached(999)]: '', [cached(1200)]: '' });
  expect((await repo.spx('feature', 'verify', 'B', { env })).stderr).toContain(
    `cannot start ${repo.path(cached(1200))}`,
  );
});

describe('the app', () => {
  test.each([
    [
      'echo no such module; exit 3',
      60,
      { reason: expect.stringContaining('exited with 3'), output: 'no such module' },
    ],
    ['sleep 60', 0.2, { reason: expect.stringContaining('did not answer') }],
  ])('"%s" fails the feature with its cause', async (start, timeout, expected) => {
    const { project } = repoWith(
      [entry('A', { verify: { url: '/' } })],
      {},
      { features: { app: { ...APP, start, timeout } } },
    );
    expect((await verifyFeatures(project)).results).toMatchObject([{ outcome: 'failed', ...expected }]);
  });

  test('is not mistaken for whatever else has its port, unless the config says so', async () => {
    const { port, close } = await listening();
    onTestFinished(close);
    const repo = repoWith(undefined);
    const app = { start: 'touch started', url: `http://127.0.0.1:${port}` };
    await expect(startApp(repo.dir, app)).rejects.toThrow('something already answers');
    await (await startApp(repo.dir, { ...app, reuse: true })).stop();
    expect(repo.exists('started')).toBe(false);
  });

  test('on a fixed port is started by one command at a time', async () => {
    const port = await closedPort();
    const repo = webRepo(undefined);
    const use = async () => {
      const app = await startApp(repo.dir, {
        start: `PORT=${port} exec node server.cjs`,
        url: `http://127.0.0.1:${port}`,
      });
      const { status } = await fetch(app.url);
      await app.stop();
      return status;
    };
    expect(await Promise.all([use(), use()])).toEqual([200, 200]);
  });
});

import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { findBrowser } from '../../src/features/checks/find-browser';
import { noteView } from '../../src/features/evidence/views';
import { sha256 } from '../../src/project/hash';
import { cleanEnv, createRepo } from '../support/repo';
import { HOSTILE, onlyShard, stripes } from './fixtures';

const SHOWN = HOSTILE.replace(' \u001b[31m', '');
let browser, page;
const mishaps = [];

beforeAll(async () => {
  const executablePath = findBrowser({ root: '.', config: {} });
  browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic'],
    env: cleanEnv(),
  });
  page = await browser.newPage();
  page.on('pageerror', (error) => mishaps.push(error.message));
  page.on('console', (message) => mishaps.push(message.text()));
  page.on(
    'request',
    (request) => /^data:|spx-report\.html$/.test(request.url()) || mishaps.push(request.url()),
  );
});
afterEach(() => expect(mishaps.splice(0)).toEqual([]));
afterAll(() => browser.close());

async function writeReport(repo, ...flags) {
  await repo.spx('report', '--out', 'spx-report.html', ...flags);
  return pathToFileURL(repo.path('spx-report.html')).href;
}
const mergedPage = (nodes, tests) =>
  writeReport(createRepo({ 's.json': onlyShard(nodes, tests) }), '--merge', 's.json');
const rows = () => page.locator('[role=treeitem] > .name').allTextContents();
const focused = () => page.locator(':focus > .name').textContent();
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

describe('a small tree', () => {
  let url;
  beforeAll(async () => {
    url = await mergedPage(
      [
        { path: 'shop', local: 'passing' },
        { path: 'shop/cart', local: 'passing' },
        {
          path: 'shop/<i>tax',
          local: 'regressed',
          reasons: [HOSTILE, 'b', 'c', 'd', 'the fifth'],
          next: 'spx test tax',
        },
      ],
      [
        { file: 'shop/cart/cart.test.js' },
        {
          file: 'shop/<i>tax/tax.test.js',
          outcome: 'failed',
          failures: [{ name: 'rounds', message: HOSTILE }],
        },
      ],
    );
  });

  test('shows its counts and failures at once, with markup as text', async () => {
    await page.goto(url);
    expect(await page.textContent('h1')).toBe('1 of 2 claims proven');
    expect(await rows()).toEqual(['shop', 'cart', '<i>tax', 'tax.test.js']);
    const marks = await page
      .locator('[role=treeitem] > .mark')
      .evaluateAll((all) => all.map((mark) => mark.ariaLabel));
    expect(marks).toEqual(['Broken', 'Proven', 'Broken', 'Broken']);
    expect(await page.textContent('.reason')).toContain(SHOWN);
    expect(await page.textContent('main pre')).toContain(SHOWN);
    expect(await page.locator('img, i').count()).toBe(0);
    await page.click('text=and 2 more');
    expect(await page.textContent('#tests')).toContain('the fifth');
  });

  test('is walked, searched and filtered by keyboard alone', async () => {
    await page.goto(url);
    await press('/', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowRight', 'ArrowRight');
    expect(await focused()).toBe('cart.test.js');
    await press('End', 'ArrowLeft', 'Enter');
    expect(await rows()).toEqual(['shop', 'cart', 'cart.test.js', '<i>tax']);
    await press('Home', 'ArrowLeft');
    expect(await rows()).toEqual(['shop']);

    await press('/');
    await page.keyboard.type('CART.test');
    expect(await rows()).toEqual(['shop', 'cart']);
    await page.keyboard.type(' (');
    expect(await page.textContent('#tests')).toContain('Nothing matches');
    await press('Escape', 'Shift+Tab', 'Space');
    expect(await rows()).toEqual(['shop', '<i>tax', 'tax.test.js']);
    expect(await page.textContent('output')).toBe('1 of 2');
  });

  test('follows the colour scheme, and can be switched', async () => {
    const isDark = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]) < 128);
    await page.goto(url);
    expect(await isDark()).toBe(false);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await isDark()).toBe(true);
    await page.click('.theme');
    expect(await isDark()).toBe(false);
  });

  test('is readable where scripts are blocked', async () => {
    const plain = await browser.newPage({ javaScriptEnabled: false });
    await plain.goto(url);
    expect(await plain.innerText('body')).toContain('1 of 2 claims proven');
    expect(await plain.locator('img').count()).toBe(0);
  });
});

test('of 10,000 nodes it draws few, the broken one first, and can reach all', async () => {
  const paths = Array.from({ length: 10_000 }, (_, i) => `node-${i}`);
  const nodes = paths.map((path, i) => ({ path, local: i === 9000 ? 'regressed' : 'passing' }));
  await page.goto(
    await mergedPage(
      nodes,
      paths.map((path) => ({ file: `${path}/a.js` })),
    ),
  );
  expect(await page.textContent('h1')).toBe('9,999 of 10,000 claims proven');
  expect(await rows()).toEqual(['node-9000', '9,999 more, proven']);
  await page.click('text=9,999 more');
  expect(await rows()).toHaveLength(150);
  await press('End', 'ArrowDown');
  expect(await focused()).toBe('node-148');
  await page.click('.more button');
  expect(await focused()).toBe('node-648');
  await page.fill('input', 'node-9999');
  expect(await rows()).toEqual(['9,999 more, proven', 'node-9999']);
});

describe('features and scenarios', () => {
  let repo;
  beforeAll(async () => {
    repo = createRepo({
      'tests.json': { tests: [{ id: 'T1', name: HOSTILE, description: 'x'.repeat(300), status: 'pending' }] },
      'tests/functional/tests.yaml': [
        { id: 'greet', action: 'Greet', expect: [{ contains: '<b>hello</b>' }] },
      ],
    });
    repo.write({ 'screenshots/T1.png': stripes() });
    noteView(repo.dir, sha256(stripes()));
    await repo.spx('feature', 'verify', 'T1');
    await repo.spx('scenario', 'init');
    await repo.spx('scenario', 'validate', HOSTILE);
  });

  test('show the screenshot and its age, and expected against actual, on a narrow screen too', async () => {
    await page.setViewportSize({ width: 320, height: 640 });
    await page.goto(await writeReport(repo));
    expect(await page.textContent('#features summary')).toContain(SHOWN);
    expect(await page.getAttribute('#features time', 'datetime')).toBe(
      repo.readJson('tests.receipts/T1.json').at,
    );
    expect(await page.locator('dd').allTextContents()).toEqual([
      'to contain "<b>hello</b>"',
      expect.stringContaining(SHOWN),
    ]);
    await page.press('#features summary', 'Enter');
    await page.click('.picture');
    expect(
      await page.locator('dialog img').evaluate((image) => image.decode().then(() => image.naturalWidth)),
    ).toBe(64);
    await press('Escape');
    expect(
      await page.evaluate(() => [document.documentElement.scrollWidth <= innerWidth, window.hacked]),
    ).toEqual([true, undefined]);
  });

  test('show no picture but the one that the pass rests on, and none from outside the project', async () => {
    const html = async () => (await repo.spx('report', '--format', 'html')).stdout;
    repo.write({ 'screenshots/T1.png': stripes(48) });
    expect(await html()).toContain('is no longer the image');
    expect(await html()).not.toContain('base64');
    const outside = createRepo({ 'private.png': stripes() });
    repo.edit('tests.receipts/T1.json', 'screenshots/T1.png', outside.path('private.png'));
    expect(await html()).not.toContain('base64');
  });
});

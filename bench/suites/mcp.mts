/** The MCP tools through the official client, and the report at 1,000 and 10,000 nodes. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../src/features/checks/find-browser';
import { blobId } from '../../src/project/hash';
import { formatRecord } from '../../src/tree/record-format';
import {
  bareNode,
  type Contender,
  execute,
  race,
  type Row,
  scratchProject,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';

const TEST = "require('node:test')('passes', () => {});\n";
const STORIES_PER_CAPABILITY = 99;

/** Capabilities of 99 stories, one in 500 edited since. The records are written directly, as 10,000 runs would take minutes. */
function treeFiles(nodes: number): Record<string, string> {
  const files: Record<string, string> = {};
  const tests = [{ file: 'a.test.js', passed_at: '2026-01-01T00:00:00Z', blob: blobId(TEST), cases: 1 }];
  const record = formatRecord({ tests, descendants: [] });
  for (let c = 0; c < nodes / (STORIES_PER_CAPABILITY + 1); c++) {
    const capability = `spx/${c}-area.capability`;
    const stories = Array.from({ length: STORIES_PER_CAPABILITY }, (_, s) => `${s}-case.story`);
    for (const [s, story] of stories.entries()) {
      files[`${capability}/${story}/tests/a.test.js`] = TEST + (c % 5 === 0 && s === 7 ? '// edited\n' : '');
      files[`${capability}/${story}/test-record.yaml`] = record;
    }
    const descendants = stories.map((path) => ({ path, record_blob: blobId(record) }));
    files[`${capability}/test-record.yaml`] = formatRecord({ tests: [], descendants });
  }
  return files;
}

async function connect(cwd: string): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SPX, 'mcp'], cwd }));
  return client;
}

async function toolRows(): Promise<Row[]> {
  const tests = Array.from({ length: 200 }, (_, i) => ({
    id: `T${i}`,
    name: `Feature ${i}`,
    status: 'pending',
    verify: { run: 'true' },
  }));
  const cwd = scratchProject({ ...treeFiles(100), 'tests.json': JSON.stringify({ tests }, null, 2) });
  const story = 'spx/0-area.capability/1-case.story';
  const calls: [tool: string, input: Record<string, unknown>, words: string[]][] = [
    ['status', {}, ['status']],
    ['why', { targets: [story] }, ['why', story]],
    ['check', { targets: [story], changed: true }, ['check', story, '--changed']],
    ['test', { targets: [story] }, ['test', story]],
    ['feature_next', {}, ['feature', 'next']],
    ['feature_verify', { id: 'T0' }, ['feature', 'verify', 'T0']],
  ];
  const start = await race({ own: { run: async () => (await connect(cwd)).close() }, other: bareNode }, 7);
  const rows: Row[] = [
    { work: 'mcp: start, connect and close', against: 'bare node', ms: start.own, againstMs: start.other },
  ];
  const client = await connect(cwd);
  for (const [name, input, words] of calls) {
    const run = async (): Promise<void> => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
    };
    const { own, other } = await race({ own: { run }, other: spx(words, { cwd }) }, 7);
    rows.push({
      work: `mcp: ${name}, 100 nodes, 200 features`,
      against: 'the command',
      ms: own,
      againstMs: other,
    });
  }
  await client.close();
  return rows;
}

async function reportRows(small: string, large: string): Promise<Row[]> {
  const report = (cwd: string, format: string): Contender =>
    spx(['report', '--format', format, '--out', `spx-report.${format}`], { cwd });
  const times = await race(
    {
      small: report(small, 'html'),
      html: report(large, 'html'),
      junit: report(large, 'junit'),
      md: report(large, 'md'),
      status: spx(['status'], { cwd: large }),
    },
    3,
  );
  return [
    {
      work: 'report html, 10,000 nodes',
      against: '1,000 nodes',
      ms: times.html,
      againstMs: times.small,
      target: 12,
    },
    ...(['html', 'junit', 'md'] as const).map((format) => ({
      work: `report ${format}, 10,000 nodes`,
      against: 'status',
      ms: times[format],
      againstMs: times.status,
    })),
  ];
}

/** Each is timed until the frame that shows it has been drawn. */
async function pageRows(root: string): Promise<Row[]> {
  const empty = join(root, 'spx-report-empty.html');
  writeFileSync(empty, '<p>Empty');
  execute([process.execPath, SPX, 'report', '--out', 'spx-report.html'], { cwd: root });
  const browser = await chromium.launch({
    executablePath: findBrowser({ root, config: {} }),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const page = await browser.newPage();
  const drawn = (script: string = ''): Promise<unknown> =>
    page.evaluate(`${script}; new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`);
  const open = (file: string): Contender => ({
    run: () => page.goto(pathToFileURL(file).href).then(() => drawn()),
  });
  const search = (text: string): Promise<unknown> =>
    drawn(
      `Object.assign(document.querySelector('input'), { value: '${text}' }).dispatchEvent(new Event('input'))`,
    );
  const press = (position: number): Promise<unknown> =>
    drawn(`document.querySelectorAll('#tests header button')[${position}].click()`);
  const loading = await race({ empty: open(empty), report: open(join(root, 'spx-report.html')) }, 5);
  const using = await race(
    {
      idle: { run: () => drawn() },
      search: { prepare: () => search('99-area'), run: () => search('case') },
      expand: { prepare: () => search('').then(() => press(1)), run: () => press(0) },
    },
    5,
  );
  await browser.close();
  return [
    {
      work: 'page: open, 10,000 nodes',
      against: 'an empty page',
      ms: loading.report,
      againstMs: loading.empty,
    },
    { work: 'page: search, 10,000 nodes', against: 'an idle frame', ms: using.search, againstMs: using.idle },
    {
      work: 'page: expand all, 10,000 nodes',
      against: 'an idle frame',
      ms: using.expand,
      againstMs: using.idle,
    },
  ];
}

export const suite: Suite = async () => {
  const [small, large] = [scratchProject(treeFiles(1000)), scratchProject(treeFiles(10_000))];
  return [...(await toolRows()), ...(await reportRows(small, large)), ...(await pageRows(large))];
};

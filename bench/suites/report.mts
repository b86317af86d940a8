/** Reports of the project and of shards, and the HTML page in a browser. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../src/features/checks/find-browser';
import { actionSuite, featureList, FIRST_STORY, recordedTree, TEST } from '../support/claims.mts';
import {
  type Contender,
  execute,
  race,
  type Row,
  scratchProject,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';
import { library, tenfold } from '../support/rows.mts';

/** Three features and one scenario to every ten nodes. A command reports every test as passed, so a shard is quick. */
function checkedProject(nodes: number): string {
  const files = recordedTree(nodes);
  const cases = Object.keys(files).flatMap((file) =>
    file.endsWith('.js') ? `<testcase name="passes" file="${file}"/>` : [],
  );
  const cwd = scratchProject({
    ...files,
    [`${FIRST_STORY}/tests/a.test.js`]: `${TEST}// edited\n`,
    'report.xml': `<testsuite>${cases.join('')}</testsuite>`,
    'spx.config.yaml': `runners: [{ files: '*.test.js', command: 'cp report.xml {junit}; : {files}' }]`,
    'tests.json': featureList(0.3 * nodes),
    'tests/functional/tests.yaml': actionSuite(nodes / 10),
  });
  execute([process.execPath, SPX, 'scenario', 'init'], { cwd });
  const shard = execute([process.execPath, SPX, 'check', '--shard', '1/1', '--json'], { cwd, exits: [1] });
  writeFileSync(join(cwd, 'spx-shard-1.json'), shard);
  return cwd;
}

function reports(cwd: string): Record<string, Contender> {
  const formats = ['html', 'junit', 'md'].map((format) => [
    `report --format ${format}`,
    spx(['report', '--format', format], { cwd }),
  ]);
  return {
    ...Object.fromEntries(formats),
    'report --merge': spx(['report', '--merge', 'spx-shard-1.json'], { cwd, exits: [1] }),
    annotate: spx(['annotate', 'spx-shard-1.json'], { cwd }),
    'library projectReport': {
      run: async () => library.reports.projectReport(await library.openProject(cwd)),
    },
  };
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
  let largest = '';
  const rows = await tenfold('nodes', [100, 1000, 10_000], (nodes) =>
    reports((largest = checkedProject(nodes))),
  );
  return [...rows, ...(await pageRows(largest))];
};

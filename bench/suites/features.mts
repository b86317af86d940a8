/** The feature commands. Unless a row says otherwise, a third of the entries have passed and have receipts to judge. */
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFeatures, nextFeature, verifyFeatures } from '../../src/features';
import { codeReader, rememberCode } from '../../src/features/evidence/code';
import { formatReceipt, receiptFile } from '../../src/features/evidence/receipt';
import { criteriaDigest } from '../../src/features/list/criteria';
import { writeAtomic } from '../../src/project/files';
import {
  bareNode,
  commitAll,
  type Contender,
  execute,
  race,
  type Row,
  scratchProject,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';
import { tenfold } from '../support/rows.mts';

const SOURCE_FILES = 300;

async function projectWith(size: number, passes: number = Math.floor(size / 3)): Promise<string> {
  const tests = Array.from({ length: size }, (_, i) => ({
    id: `T${String(i + 1).padStart(3, '0')}`,
    name: `Feature ${i + 1} works from the first click to the last`,
    description:
      'What a user does, and what the page shows in answer, in about as many words as real lists use.',
    steps: Array.from(
      { length: 6 },
      (_step, n) => `Step ${n + 1}: do something, then check what the page shows`,
    ),
    status: i < passes ? 'passed' : 'pending',
    depends_on: i % 10 === 0 ? [] : [`T${String(i).padStart(3, '0')}`],
    verify: { run: 'true' },
  }));
  const sources = Array.from({ length: SOURCE_FILES }, (_, i) => [
    `src/${i % 20}/module-${i}.js`,
    `export const value = ${i};\n`.repeat(100),
  ]);
  const root = scratchProject({
    'tests.json': JSON.stringify({ tests }, null, 2),
    'page.html': '<h1>A page that works</h1>',
    ...Object.fromEntries(sources),
  });

  // Written directly: a thousand real verifications would take longer than the measurement.
  const present = (await codeReader({ root, config: {} }, 'tests.json'))();
  const code = present.digest;
  rememberCode(root, present);
  const passed = tests.filter(({ status }) => status === 'passed');
  for (const fields of passed) {
    const receipt = { id: fields.id, at: '2026-01-01T00:00:00Z', criteria: criteriaDigest({ fields }), code };
    writeAtomic(
      join(root, receiptFile('tests.json', fields.id)),
      formatReceipt({ ...receipt, outcome: 'passed', kind: 'run' }),
    );
  }
  commitAll(root);
  const { summary } = JSON.parse(
    execute([process.execPath, SPX, 'feature', 'list', '--json'], { cwd: root }),
  );
  if (summary.evidence.fresh !== passed.length)
    throw new Error('The receipts of the benchmark are not accepted.');
  return root;
}

async function reading(): Promise<Row[]> {
  const [small, edited, large] = [await projectWith(300), await projectWith(300), await projectWith(3000)];
  const [untouched, finished, cloned] = [
    await projectWith(300, 0),
    await projectWith(300, 300),
    await projectWith(300, 300),
  ];
  appendFileSync(join(edited, 'src/0/module-0.js'), '// edited\n');
  const ms = await race(
    {
      bare: bareNode,
      next: spx(['feature', 'next'], { cwd: small }),
      list: spx(['feature', 'list'], { cwd: small }),
      listUntouched: spx(['feature', 'list'], { cwd: untouched }),
      listFinished: spx(['feature', 'list'], { cwd: finished }),
      listCold: {
        ...spx(['feature', 'list'], { cwd: cloned }),
        prepare: () => rmSync(join(cloned, '.spx'), { recursive: true, force: true }),
      },
      listEdited: spx(['feature', 'list'], { cwd: edited }),
      nextLarge: spx(['feature', 'next'], { cwd: large }),
      listLarge: spx(['feature', 'list'], { cwd: large }),
    },
    21,
  );
  const quick = (work: string, time: number): Row => ({
    work,
    ms: time,
    against: 'node -e 0',
    againstMs: ms.bare,
    target: 2.5,
  });
  const scaled = (work: string, time: number, againstMs: number): Row => ({
    work,
    ms: time,
    against: '300 entries',
    againstMs,
    target: 10,
  });
  return [
    quick('feature next, 300 entries', ms.next),
    quick('feature list, 300 entries, no receipts', ms.listUntouched),
    quick('feature list, 300 entries, 100 receipts', ms.list),
    quick('feature list, 300 entries, 300 receipts', ms.listFinished),
    quick('feature list, 300 entries, 300 receipts, first call in a clone', ms.listCold),
    quick('feature list, 300 entries, 100 receipts, an uncommitted edit', ms.listEdited),
    scaled('feature next, 3,000 entries', ms.nextLarge, ms.next),
    scaled('feature list, 3,000 entries', ms.listLarge, ms.list),
  ];
}

/** Gives a function that puts a project without receipts back as it is now. */
function restorer(root: string): () => void {
  const list = readFileSync(join(root, 'tests.json'));
  return () => {
    writeFileSync(join(root, 'tests.json'), list);
    for (const name of ['tests.receipts', 'claude-progress.txt', 'new.json'])
      rmSync(join(root, name), { recursive: true, force: true });
  };
}

/** The other commands, and the library's calls in a process that has started already. */
async function others(size: number): Promise<Record<string, Contender>> {
  const cwd = await projectWith(size, 0);
  const [project, prepare] = [{ root: cwd, config: {} }, restorer(cwd)];
  const commands = [
    ['init', 'tests.json', '--list', 'new.json'],
    ['add', 'One more'],
    ['show', 'T150'],
    ['verify', 'T150'],
    ['fail', 'T150'],
    ['block', 'T150', '--reason', 'No key'],
    ['reopen', 'T150'],
    ['shot', 'T150', '--url', 'page.html'],
  ].map((args) => [`feature ${args[0]}`, { ...spx(['feature', ...args], { cwd }), prepare }]);
  return {
    ...Object.fromEntries(commands),
    'library listFeatures': { run: () => listFeatures(project), prepare },
    'library nextFeature': { run: () => nextFeature(project), prepare },
    'library verifyFeatures, one entry': {
      run: () => verifyFeatures(project, { ids: ['T150'] }),
      prepare,
    },
  };
}

/** Every entry goes from pending to passed, which is the most that there is to store. */
async function verifyAll(size: number): Promise<Contender> {
  const cwd = await projectWith(size, 0);
  return { ...spx(['feature', 'verify', '--all'], { cwd }), prepare: restorer(cwd) };
}

export const suite: Suite = async () => [
  ...(await reading()),
  ...(await tenfold('entries', [300, 3000], others)),
  ...(await tenfold('entries', [10, 30, 300, 3000], async (size) => ({
    'feature verify --all': await verifyAll(size),
  }))),
];

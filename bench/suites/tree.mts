/** Commands that run no test, on recorded trees of several sizes and shapes. */
import { spawn } from 'node:child_process';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import {
  CHECKOUT,
  ENV,
  type Contender,
  execute,
  node,
  race,
  type Row,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';
import { declaredProject, observedProject, PLAIN_WALK } from '../support/trees.mts';

const library = createRequire(import.meta.url)(
  `${CHECKOUT}/dist/index.cjs`,
) as typeof import('../../src/index');

const SIZES = [10, 100, 1000, 10_000];
const SHAPES = { deep: 2, wide: 10_000 };

function peakMegabytes(cwd: string): number {
  const report =
    'data:text/javascript,process.on("exit",()=>console.log("\\n"+process.resourceUsage().maxRSS))';
  return (
    Number(
      execute([process.execPath, '--import', report, SPX, 'status'], { cwd }).trim().split('\n').at(-1),
    ) / 1024
  );
}

/** Makes the kept answer useless, as any edit does. */
function touching(cwd: string, contender: Contender): Contender {
  return { ...contender, prepare: () => utimesSync(`${cwd}/src/m0.js`, new Date(), new Date()) };
}

async function againstPlainWalk(): Promise<Row[]> {
  const cwd = observedProject();
  const rows: Row[] = [];
  const compare = async (contenders: Record<string, Contender>, target?: number): Promise<void> => {
    const { walk = NaN, ...times } = await race<string>(
      { walk: node([PLAIN_WALK], { cwd }), ...contenders },
      15,
    );
    for (const [work, ms] of Object.entries(times)) {
      rows.push({
        work: `${work}, 1,000 nodes`,
        ms,
        against: 'plain walk',
        againstMs: walk,
        ...(target && { target }),
      });
    }
  };
  await compare(
    { status: spx(['status'], { cwd }), 'check --changed': spx(['check', '--changed'], { cwd }) },
    1.25,
  );
  await compare({
    'status() in the library': { run: async () => library.status(await library.openProject(cwd)) },
    'record --changed': spx(['record', '--changed'], { cwd }),
    'test --changed': spx(['test', '--changed'], { cwd }),
    why: spx(['why'], { cwd }),
  });
  await compare({ 'status after a save': touching(cwd, spx(['status'], { cwd })) });
  return rows;
}

async function scaling(shape: string, fanOut: number): Promise<Row[]> {
  const projects = SIZES.map((units) => declaredProject({ units, fanOut }));
  const contenders = projects.map((cwd, i): [string, Contender] => [
    String(i),
    touching(cwd, spx(['status'], { cwd })),
  ]);
  const times = await race(Object.fromEntries(contenders), 5);
  return projects.slice(1).map((cwd, i) => ({
    work: `status after a save, ${SIZES[i + 1]?.toLocaleString('en')} nodes, ${shape} (peak ${peakMegabytes(cwd).toFixed(0)} MB)`,
    ms: times[i + 1] ?? NaN,
    against: 'a tenth of the nodes',
    againstMs: times[i] ?? NaN,
    target: 12,
  }));
}

/** From a save to its verdict, in a process that is already there. */
async function watching(): Promise<Row> {
  const cwd = observedProject();
  const source = `${cwd}/src/m0.js`;
  const original = readFileSync(source, 'utf8');
  let edits = 0;
  const save = (): void => writeFileSync(source, `${original}// ${edits++}\n`);
  const { check } = await race({ check: { ...spx(['check', '--changed'], { cwd }), prepare: save } }, 5);

  const watcher = spawn(process.execPath, [SPX, 'watch', '--json'], { cwd, env: ENV });
  const rounds = createInterface(watcher.stdout)[Symbol.asyncIterator]();
  await rounds.next();
  const { watch } = await race({ watch: { prepare: save, run: () => rounds.next() } }, 5);
  watcher.kill();
  writeFileSync(source, original);
  return { work: 'watch, one save, 1,000 nodes', ms: watch, against: 'check --changed', againstMs: check };
}

export const suite: Suite = async () => {
  const rows = [...(await againstPlainWalk()), await watching()];
  for (const [shape, fanOut] of Object.entries(SHAPES)) rows.push(...(await scaling(shape, fanOut)));
  return rows;
};

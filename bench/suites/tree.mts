/** Commands that run no test, on recorded trees of several sizes and shapes. */
import { createRequire } from 'node:module';
import { CHECKOUT, execute, node, race, type Row, SPX, spx, type Suite } from '../support/measure.mts';
import { PLAIN_WALK, recordedProject, type TreeShape } from '../support/trees.mts';

const library = createRequire(import.meta.url)(
  `${CHECKOUT}/dist/index.cjs`,
) as typeof import('../../src/index');

const SHAPES: [string, TreeShape][] = [
  ['10 nodes', { units: 10, fanOut: 10 }],
  ['100 nodes, deep', { units: 100, fanOut: 2 }],
  ['100 nodes, flat', { units: 100, fanOut: 100 }],
  ['1,000 nodes', { units: 1000, fanOut: 10 }],
  // Recording these takes ten minutes on two cores.
  ...(process.env.BENCH_LARGE
    ? [['10,000 nodes', { units: 10_000, fanOut: 10 }] as [string, TreeShape]]
    : []),
];

function peakMegabytes(cwd: string): number {
  const report =
    'data:text/javascript,process.on("exit",()=>console.log("\\n"+process.resourceUsage().maxRSS))';
  return (
    Number(
      execute([process.execPath, '--import', report, SPX, 'status'], { cwd }).trim().split('\n').at(-1),
    ) / 1024
  );
}

export const suite: Suite = async () => {
  const rows: Row[] = [];
  let tenth: { name: string; ms: number } | undefined;
  for (const [name, shape] of SHAPES) {
    const cwd = recordedProject(shape);
    const { walk, ...times } = await race(
      {
        walk: node([PLAIN_WALK], { cwd }),
        status: spx(['status'], { cwd }),
        'check --changed': spx(['check', '--changed'], { cwd }),
        'record --changed': spx(['record', '--changed'], { cwd }),
        why: spx(['why'], { cwd }),
        'status() in the library': { run: async () => library.status(await library.openProject(cwd)) },
      },
      21,
    );
    for (const [work, ms] of Object.entries(times)) {
      const hasTarget = shape.units === 1000 && ['status', 'check --changed'].includes(work);
      rows.push({
        work: `${work}, ${name}`,
        ms,
        against: 'plain walk',
        againstMs: walk,
        ...(hasTarget && { target: 1.25 }),
      });
    }
    if (tenth && shape.units >= 1000) {
      const work = `status, ${name} (peak ${peakMegabytes(cwd).toFixed(0)} MB)`;
      rows.push({
        work,
        ms: times.status,
        against: `status, ${tenth.name}`,
        againstMs: tenth.ms,
        target: 12,
      });
    }
    tenth = { name, ms: times.status };
  }
  return rows;
};

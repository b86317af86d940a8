/** Two kinds of row that several suites share. */
import { createRequire } from 'node:module';
import { bareNode, CHECKOUT, type Contender, race, type Row } from './measure.mts';

/** As built, since some operations start programs that lie beside it. */
export const library = createRequire(import.meta.url)(
  `${CHECKOUT}/dist/index.cjs`,
) as typeof import('../../src');

/** One row for each contender, named by its key, against starting Node. */
export async function besideBareNode(contenders: Record<string, Contender>): Promise<Row[]> {
  const rows: Row[] = [];
  // One at a time, so that none pays for what another left behind.
  for (const [work, own] of Object.entries(contenders)) {
    const ms = await race({ own, bare: bareNode }, 5);
    rows.push({ work, ms: ms.own, against: 'node -e 0', againstMs: ms.bare });
  }
  return rows;
}

/** Each contender at each size, against the size before it. Ten times the input may take twelve times as long. */
export async function tenfold(
  unit: string,
  sizes: number[],
  contendersFor: (size: number) => Record<string, Contender> | Promise<Record<string, Contender>>,
): Promise<Row[]> {
  const bySize: Record<string, Contender>[] = [];
  for (const size of sizes) bySize.push(await contendersFor(size));
  const label = (size: number): string => `${size.toLocaleString('en')} ${unit}`;
  const rows: Row[] = [];
  for (const work of Object.keys(bySize[0] ?? {})) {
    const times = await race(Object.fromEntries(bySize.map((all, i) => [i, all[work] as Contender])), 3);
    for (let i = 1; i < sizes.length; i++) {
      const [smaller = NaN, size = NaN] = sizes.slice(i - 1);
      rows.push({
        work: `${work}, ${label(size)}`,
        ms: times[i] ?? NaN,
        against: label(smaller),
        againstMs: times[i - 1] ?? NaN,
        target: (1.2 * size) / smaller,
      });
    }
  }
  return rows;
}

/** Two kinds of row that the scenario and feature suites share. */
import { bareNode, type Contender, race, type Row } from './measure.mts';

/** One row for each contender, named by its key, against starting Node. */
export async function besideBareNode(contenders: Record<string, Contender>): Promise<Row[]> {
  const { bare = NaN, ...times } = await race<string>({ bare: bareNode, ...contenders }, 7);
  return Object.entries(times).map(([work, ms]) => ({ work, ms, against: 'node -e 0', againstMs: bare }));
}

/** Each size against the one before it. Ten times the input may take twelve times as long. */
export async function tenfold(
  work: string,
  unit: string,
  sizes: number[],
  contenderFor: (size: number) => Contender | Promise<Contender>,
): Promise<Row[]> {
  const contenders: Record<string, Contender> = {};
  for (const size of sizes) contenders[size] = await contenderFor(size);
  const times = await race(contenders, 3);
  return sizes.slice(1).map((size, i) => {
    const smaller = sizes[i] ?? NaN;
    return {
      work: `${work}, ${size.toLocaleString('en')} ${unit}`,
      ms: times[size] ?? NaN,
      against: `${smaller} ${unit}`,
      againstMs: times[smaller] ?? NaN,
      target: (1.2 * size) / smaller,
    };
  });
}

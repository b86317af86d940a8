import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { validateScenario } from '../../src/scenarios/step';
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

const SUITE = 'tests/functional/tests.yaml';
const RESPONSE = `Created the record. ID: rec-42\n${'It is stored with its tags and can be searched for. '.repeat(6)}`;

function suiteText(size: number, task: (i: number) => string): string {
  const tests = Array.from(
    { length: size },
    (_, i) => `  - id: record_${i}
    description: Creates record ${i} and reports its id
    category: crud
    tags: [records, group-${i % 7}]
    ${task(i)}
    expect:
      - contains: Created
      - not_contains: error
      - regex: '(?i)id:\\s+([\\w-]+)'
    save_as: id_${i}
${i % 10 === 0 ? '' : `    depends_on: record_${i - 1}\n`}`,
  );
  return `tests:\n${tests.join('')}`;
}

/** A run of action tests, put back to its middle before each step that is timed. */
async function halfwayRun(size: number): Promise<{ next: Contender; validate: Contender; bytes: number }> {
  const text = suiteText(
    size,
    (i) => `action: Create record ${i}${i % 10 === 0 ? '' : ` under \${id_${i - 1}}`}`,
  );
  const cwd = scratchProject({ [SUITE]: text });
  const project = { root: cwd, config: {} };
  execute([process.execPath, SPX, 'scenario', 'init'], { cwd });
  for (let i = 0; i < size / 2 + 1; i++) await validateScenario(project, { response: RESPONSE });
  const path = join(cwd, '.claude/test-state.json');
  const state = readFileSync(path);
  const step = (...args: string[]): Contender => ({
    ...spx(['scenario', ...args], { cwd }),
    prepare: () => writeFileSync(path, state),
  });
  return { next: step('next'), validate: step('validate', RESPONSE), bytes: text.length };
}

async function steps(): Promise<Row[]> {
  const [small, large] = [await halfwayRun(100), await halfwayRun(1000)];
  const rows: Row[] = [];
  for (const name of ['next', 'validate'] as const) {
    const ms = await race({ bare: bareNode, small: small[name], large: large[name] }, 21);
    rows.push(
      { work: `${name}, 100 tests`, ms: ms.small, against: 'node -e 0', againstMs: ms.bare, target: 2 },
      {
        work: `${name}, 1,000 tests`,
        ms: ms.large,
        against: `${name}, 100 tests`,
        againstMs: ms.small,
        target: large.bytes / small.bytes,
      },
    );
  }
  return rows;
}

async function wholeRun(size: number): Promise<Row> {
  const command = 'echo Created ID: rec-42';
  const cwd = scratchProject({ [SUITE]: suiteText(size, () => `run: '${command}'`) });
  const spawnOnly = `for (let i = 0; i < ${size}; i++) child_process.execSync('${command}')`;
  const ms = await race(
    {
      spx: spx(['scenario', 'run-all'], { cwd }),
      bare: { run: () => execute([process.execPath, '-e', spawnOnly], { cwd }) },
    },
    3,
  );
  return { work: `run-all, ${size} commands`, ms: ms.spx, against: 'only starting them', againstMs: ms.bare };
}

export const suite: Suite = async () => [...(await steps()), await wholeRun(100), await wholeRun(1000)];

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { initScenarios, nextScenario, scenarioReport, validateScenario } from '../../src/scenarios';
import {
  bareNode,
  type Contender,
  race,
  type Row,
  scratchProject,
  spx,
  type Suite,
} from '../support/measure.mts';
import { tenfold } from '../support/rows.mts';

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

interface HalfwayRun {
  project: { root: string; config: object };
  bytes: number;
  /** Puts the run back to its middle. */
  prepare: () => void;
  command: (...args: string[]) => Contender;
}

async function halfwayRun(size: number): Promise<HalfwayRun> {
  const text = suiteText(
    size,
    (i) => `action: Create record ${i}${i % 10 === 0 ? '' : ` under \${id_${i - 1}}`}`,
  );
  const cwd = scratchProject({ [SUITE]: text });
  const project = { root: cwd, config: {} };
  await initScenarios(project);
  for (let i = 0; i < size / 2 + 1; i++) await validateScenario(project, { response: RESPONSE });
  const path = join(cwd, '.claude/test-state.json');
  const state = readFileSync(path);
  const prepare = (): void => writeFileSync(path, state);
  const command = (...args: string[]): Contender => ({ ...spx(['scenario', ...args], { cwd }), prepare });
  return { project, bytes: text.length, prepare, command };
}

async function steps(small: HalfwayRun, large: HalfwayRun): Promise<Row[]> {
  const rows: Row[] = [];
  for (const args of [['next'], ['validate', RESPONSE]]) {
    const ms = await race(
      { bare: bareNode, small: small.command(...args), large: large.command(...args) },
      21,
    );
    const work = `scenario ${args[0]}`;
    rows.push(
      { work: `${work}, 100 tests`, ms: ms.small, against: 'node -e 0', againstMs: ms.bare, target: 2 },
      {
        work: `${work}, 1,000 tests`,
        ms: ms.large,
        against: '100 tests',
        againstMs: ms.small,
        target: large.bytes / small.bytes,
      },
    );
  }
  return rows;
}

/** The other commands, and the library's calls in a process that has started already. */
function others({ project, prepare, command }: HalfwayRun): Record<string, Contender> {
  const commands = ['skip', 'status', 'vars', 'report', 'pause', 'resume', 'abort', 'reset', 'lint'];
  const call = (run: () => unknown): Contender => ({ run, prepare });
  return {
    ...Object.fromEntries(commands.map((name) => [`scenario ${name}`, command(name)])),
    'scenario init, not read before': {
      ...command('init', '--reset'),
      prepare: () => rmSync(join(project.root, '.spx'), { recursive: true, force: true }),
    },
    'library nextScenario': call(() => nextScenario(project)),
    'library validateScenario': call(() => validateScenario(project, { response: RESPONSE })),
    'library scenarioReport': call(() => scenarioReport(project)),
  };
}

/** Each test saves a variable and prints 2,000 characters, so the state grows large. */
async function wholeRuns(): Promise<Row[]> {
  const command = 'printf "Created ID: rec-42 %2000s" .';
  const runAll = (size: number): Contender =>
    spx(['scenario', 'run-all'], {
      cwd: scratchProject({ [SUITE]: suiteText(size, () => `run: '${command}'`) }),
    });
  return tenfold('commands', [10, 100, 1000], (size) => ({ 'scenario run-all': runAll(size) }));
}

export const suite: Suite = async () => {
  const [small, large] = [await halfwayRun(100), await halfwayRun(1000)];
  return [
    ...(await steps(small, large)),
    ...(await tenfold('tests', [100, 1000], (size) => others(size === 100 ? small : large))),
    ...(await wholeRuns()),
  ];
};

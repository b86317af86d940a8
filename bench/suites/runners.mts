/** A full run with recording, against the bare runner on the same files. */
import { symlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import {
  CHECKOUT,
  execute,
  node,
  race,
  type Row,
  scratchProject,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';
import { projectFiles, unitFolders } from '../support/trees.mts';

const FILES = 60;
/** Left alone, the bare runners keep a core free and spx does not. Equal numbers show what recording costs. */
const WORKERS = availableParallelism();
const JEST_INSTALL = join(CHECKOUT, 'test/toolchains/runners/node_modules');

function asCommonJs(files: Record<string, string>): Record<string, string> {
  const convert = (text: string): string =>
    text
      .replace(/import \{ test \}.*/, '')
      .replaceAll(/import (?:\* as )?(\w+) from (.*);/g, 'const $1 = require($2);')
      .replace(/export function add([^]*)export const/, 'exports.add = function add$1const');
  return {
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [path, convert(text)])),
    'package.json': '{"jest":{}}',
  };
}

function asPython(folders: string[]): Record<string, string> {
  const pairs = folders.flatMap((folder, n): [string, string][] => [
    [`src/m${n}.py`, `def add(a):\n    return a + ${n}\n`],
    [
      `${folder}/tests/test_unit${n}.py`,
      `from src.m${n} import add\n${[1, 2, 3].map((a) => `def test_${a}():\n    assert add(${a}) == ${a + n}\n`).join('')}`,
    ],
  ]);
  return Object.fromEntries(pairs);
}

export const suite: Suite = async () => {
  const folders = unitFolders({ units: FILES, fanOut: 10 });
  const forVitest = projectFiles(folders, 'vitest');
  const runners = [
    {
      name: 'vitest',
      files: forVitest,
      install: join(CHECKOUT, 'node_modules'),
      bare: ['node_modules/vitest/vitest.mjs', 'run'],
      sameWorkers: `--maxWorkers=${WORKERS}`,
    },
    {
      name: 'node:test',
      files: projectFiles(folders, 'node:test'),
      bare: ['--test'],
      sameWorkers: `--test-concurrency=${WORKERS}`,
    },
    {
      name: 'jest',
      files: asCommonJs(forVitest),
      install: JEST_INSTALL,
      bare: ['node_modules/jest/bin/jest.js'],
    },
    { name: 'pytest', files: asPython(folders) },
  ];
  const rows: Row[] = [];
  for (const { name, files, install, bare, sameWorkers } of runners) {
    const cwd = scratchProject(files);
    if (install) symlinkSync(install, join(cwd, 'node_modules'));
    execute([process.execPath, SPX, 'record'], { cwd });
    const {
      check = NaN,
      record = NaN,
      ...rivals
    } = await race(
      {
        check: spx(['check', '--all'], { cwd }),
        record: spx(['record', '--all'], { cwd }),
        [`bare ${name}`]: bare
          ? node(bare, { cwd })
          : { run: () => execute(['python3', '-m', 'pytest', '-q'], { cwd }) },
        ...(sameWorkers && { [`${name} ${sameWorkers}`]: node([...bare, sameWorkers], { cwd }) }),
      },
      5,
    );
    for (const [against, againstMs] of Object.entries(rivals)) {
      rows.push({ work: `check --all, ${FILES} files`, ms: check, against, againstMs, target: 1.1 });
      rows.push({ work: `record --all, ${FILES} files`, ms: record, against, againstMs });
    }
  }
  return rows;
};

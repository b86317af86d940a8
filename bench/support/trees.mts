/** Generated spec trees: units that each import a few of a shared set of sources. */
import { join } from 'node:path';
import { CHECKOUT, commitAll, execute, scratchProject, SPX } from './measure.mts';

export interface TreeShape {
  units: number;
  /** Children per node. 2 makes a deep tree, and a number above `units` a flat one. */
  fanOut: number;
}

/** The folder of each unit. Every node has a test, so a tree of N units has N nodes. */
export function unitFolders({ units, fanOut }: TreeShape): string[] {
  const folders: string[] = [];
  for (let unit = 0; unit < units; unit++) {
    folders.push(`${folders[Math.floor(unit / fanOut) - 1] ?? 'spx'}/${unit}-unit.story`);
  }
  return folders;
}

export function projectFiles(folders: string[], library: 'node:test' | 'vitest'): Record<string, string> {
  const sources = Math.ceil(folders.length / 5);
  const files: Record<string, string> = {
    'package.json': '{"type":"module"}',
    '.gitignore': 'node_modules\n.turbo\n',
  };
  for (let n = 0; n < sources; n++) {
    files[`src/m${n}.js`] =
      `export function add(a) {\n  return a + ${n};\n}\nexport const twice = (a) => add(add(a));\n`;
  }
  folders.forEach((folder, unit) => {
    const used = [unit, unit * 7 + 1, unit * 13 + 2].map((n) => n % sources);
    const up = '../'.repeat(folder.split('/').length + 1);
    files[`${folder}/tests/unit.test.js`] = [
      `import assert from 'node:assert';\nimport { test } from '${library}';`,
      ...used.map((n, i) => `import * as m${i} from '${up}src/m${n}.js';`),
      ...used.map((n, i) => `test('adds ${n}', () => assert.equal(m${i}.add(1), ${n + 1}));`),
    ].join('\n');
  });
  return files;
}

function recorded(files: Record<string, string>): string {
  const root = scratchProject(files);
  execute([process.execPath, SPX, 'record', '--all'], { cwd: root });
  commitAll(root);
  return root;
}

let observed: string | undefined;

/** 1,000 nodes whose tests have really run, with observed inputs. Suites share it, since that takes a minute. */
export function observedProject(): string {
  return (observed ??= recorded(projectFiles(unitFolders({ units: 1000, fanOut: 10 }), 'node:test')));
}

/** Recorded through a command that only writes a report, with declared inputs, so that any size is made quickly. */
export function declaredProject(shape: TreeShape): string {
  const folders = unitFolders(shape);
  const cases = folders.map((folder) => `<testcase name="adds" file="${folder}/tests/unit.test.js"/>`);
  return recorded({
    ...projectFiles(folders, 'node:test'),
    'report.xml': `<testsuite>${cases.join('')}</testsuite>`,
    'spx.config.yaml': `runners: [{ files: '*.test.js', command: 'cp report.xml {junit}; : {files}', inputs: src/** }]`,
  });
}

/** The least that any tool in Node must do: list every folder and hash every file. */
export const PLAIN_WALK: string = join(CHECKOUT, 'bench/support/plain-walk.cjs');

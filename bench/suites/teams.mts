/** Set-up, the audit and the merge driver. There are three features to every ten nodes. */
import { symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { featureList, FIRST_STORY, recordedTree, TEST } from '../support/claims.mts';
import {
  commitAll,
  type Contender,
  execute,
  scratchProject,
  SPX,
  spx,
  type Suite,
} from '../support/measure.mts';
import { besideBareNode, library, tenfold } from '../support/rows.mts';

const verify = { run: 'true' };

/** The last commit edits and records a test, passes a feature, and rewords a tenth of the others. */
function branch(nodes: number): string {
  const list = (isReworded: boolean): string =>
    featureList(0.3 * nodes, (i) => ({ verify, ...(isReworded && i % 10 === 9 && { name: `Less ${i}` }) }));
  const cwd = scratchProject({ ...recordedTree(nodes), 'tests.json': list(false) });
  writeFileSync(join(cwd, 'tests.json'), list(true));
  writeFileSync(join(cwd, FIRST_STORY, 'tests/a.test.js'), `${TEST}// edited\n`);
  for (const words of [
    ['record', FIRST_STORY],
    ['feature', 'verify', 'T0'],
  ])
    execute([process.execPath, SPX, ...words], { cwd });
  commitAll(cwd);
  return cwd;
}

/** Each side has put a note on a different third of the entries. */
function listMerge(cwd: string, entries: number): Contender {
  const sides = ['base', 'ours', 'theirs'];
  const prepare = (): void => {
    for (const [n, side] of sides.entries()) {
      const text = featureList(entries, (i) => (n > 0 && i % 3 === n ? { notes: side } : {}));
      writeFileSync(join(cwd, '.spx', side), text);
    }
  };
  return {
    ...spx(['merge-driver', ...sides.map((side) => `.spx/${side}`), '7', 'tests.json'], { cwd }),
    prepare,
  };
}

function commands(nodes: number): Record<string, Contender> {
  const cwd = branch(nodes);
  // The hook's command finds spx on PATH, and `doctor` reads the user's settings.
  const home = scratchProject({});
  symlinkSync(SPX, join(home, 'spx'));
  const options = {
    cwd,
    env: { HOME: home, CLAUDE_CONFIG_DIR: home, PATH: `${home}${delimiter}${process.env.PATH}` },
  };
  const [init, uninstall] = [spx(['init', '--agent', 'claude'], options), spx(['uninstall'], options)];
  return {
    audit: spx(['audit', '--base', 'HEAD~', '--accept'], options),
    'library audit': { run: () => library.audit({ root: cwd }, { base: 'HEAD~' }) },
    'merge-driver on the list': listMerge(cwd, 0.3 * nodes),
    'init --agent claude': { ...init, prepare: () => uninstall.run() },
    doctor: spx(['doctor'], options),
    uninstall: { ...uninstall, prepare: () => init.run() },
  };
}

export const suite: Suite = async () => {
  const cwd = scratchProject({});
  return [
    ...(await besideBareNode({
      '--version': spx(['--version'], { cwd }),
      '--help': spx(['--help'], { cwd }),
      'completions, one press of Tab': spx(['completions', '--after=feature', ''], { cwd }),
    })),
    ...(await tenfold('nodes', [100, 1000, 10_000], commands)),
  ];
};

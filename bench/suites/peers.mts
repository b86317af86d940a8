/** Nothing has changed in 1,000 units: how long each tool takes to say so. Installs the peers from npm. */
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { commitAll, execute, race, scratchProject, spx, type Suite } from '../support/measure.mts';
import { observedProject, projectFiles, unitFolders } from '../support/trees.mts';

const UNITS = 1000;
const UNIT_TEST = 'node tests/unit.test.js';
const TURBO = ['run', 'test', '--concurrency=2', '--output-logs=none'];
const QUIET = {
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  DO_NOT_TRACK: '1',
  VITE_PLUS_NO_UPDATE_CHECK: '1',
};

/** The same sources and tests, with each unit as a workspace package, which is what a task runner caches. */
function workspace(): string {
  const folders = unitFolders({ units: UNITS, fanOut: UNITS });
  const manifests = folders.map((folder, n) => [
    `${folder}/package.json`,
    JSON.stringify({ name: `unit-${n}`, type: 'module', scripts: { test: UNIT_TEST } }),
  ]);
  const npm = execute(['npm', '--version'], { cwd: '.' }).trim();
  const root = scratchProject({
    ...projectFiles(folders, 'node:test'),
    ...(Object.fromEntries(manifests) as Record<string, string>),
    'package.json': JSON.stringify({
      name: 'root',
      type: 'module',
      packageManager: `npm@${npm}`,
      workspaces: ['spx/*'],
    }),
    'turbo.json': JSON.stringify({ globalDependencies: ['src/**'], tasks: { test: {} } }),
  });
  execute(['npm', 'install', '--ignore-scripts', '--save-dev', 'vite-plus@1.12', 'turbo@2.11'], {
    cwd: root,
  });
  commitAll(root);
  return root;
}

/** turbo starts npm for each unit, which would make filling its cache ten times as slow. The cache is the same. */
function fillTurboCache(root: string): void {
  const folder = scratchProject({ npm: `#!/bin/sh\nexec ${UNIT_TEST}` });
  chmodSync(join(folder, 'npm'), 0o755);
  execute([join(root, 'node_modules/.bin/turbo'), ...TURBO], {
    cwd: root,
    env: { ...QUIET, PATH: `${folder}:${process.env.PATH}` },
  });
}

export const suite: Suite = async () => {
  const [ours, theirs] = [observedProject(), workspace()];
  fillTurboCache(theirs);
  const peer = (program: string, ...args: string[]): { run(): string } => ({
    run: () => execute([join(theirs, 'node_modules/.bin', program), ...args], { cwd: theirs, env: QUIET }),
  });
  const times = await race(
    {
      status: spx(['status'], { cwd: ours }),
      check: spx(['check', '--changed'], { cwd: ours }),
      vitePlus: peer('vp', 'run', '-r', '--cache', 'test'),
      turbo: peer('turbo', ...TURBO),
    },
    15,
  );
  return Object.entries({ status: times.status, 'check --changed': times.check }).flatMap(([work, ms]) => [
    { work: `${work}, 1,000 nodes`, ms, against: 'vite-plus', againstMs: times.vitePlus, target: 0.5 },
    { work: `${work}, 1,000 nodes`, ms, against: 'turbo', againstMs: times.turbo, target: 1 / 3 },
  ]);
};

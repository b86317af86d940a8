import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { SpxError } from '../../project/errors';
import { relativePath } from '../../project/paths';
import type { Project } from '../../project/project';

export const SUITE_FOLDER = 'tests/functional';
const SUITE_NAMES = ['tests.yaml', 'tests.yml', 'tests.json'];

export interface SuiteChoice {
  /** A file, or a folder that holds a `tests.yaml`. Default: the config's, or the one in `tests/functional`. */
  suite?: string | undefined;
  /** Where a relative `suite` is looked for, before the root and `tests/functional`. */
  cwd?: string | undefined;
}

export function suiteIn(folder: string): string | undefined {
  return SUITE_NAMES.map((name) => join(folder, name)).find((path) => existsSync(path));
}

/** The suite's path, relative to the root. `fallback` is taken where nothing else names one. */
export function findSuite(
  { root, config }: Project,
  { suite, cwd = root }: SuiteChoice,
  fallback?: string,
): string {
  const named = suite ?? config.scenarios?.suite;
  if (named === undefined) {
    const usual = suiteIn(join(root, SUITE_FOLDER));
    const file = usual ? relativePath(root, usual) : fallback;
    if (file !== undefined) return file;
    throw new SpxError('SPX_NO_SUITE', `there is no suite at ${SUITE_FOLDER}/tests.yaml or tests.json`, {
      hint: 'Write one there, give its path to the command, or set scenarios.suite in spx.config.yaml.',
    });
  }
  const folders = suite === undefined ? [root] : [cwd, root, join(root, SUITE_FOLDER)];
  const found = folders.map((folder) => resolve(folder, named)).find((path) => existsSync(path));
  const path = found && statSync(found).isDirectory() ? suiteIn(found) : found;
  if (!path) throw missingSuite(named);
  return relativePath(root, join(realpathSync.native(dirname(path)), basename(path)));
}

export function missingSuite(file: string): SpxError {
  return new SpxError('SPX_NO_SUITE', 'there is no such suite', {
    file,
    hint: 'Check the path, or start a run of another suite: spx scenario init SUITE --reset',
  });
}

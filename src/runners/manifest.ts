/** What a JavaScript package says about how its tests run. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { errorMessage, SpxError } from '../project/errors';
import { readText, withoutBom } from '../project/files';
import { relativePath } from '../project/paths';
import { findUpwards } from '../project/root';
import type { Batch } from './runner';

export interface Manifest {
  version?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  jest?: unknown;
}

export function readManifest(root: string, folder: string): Manifest | undefined {
  const file = relativePath(root, join(folder, 'package.json'));
  const text = readText(join(folder, 'package.json'), file);
  try {
    return text === undefined ? undefined : ((JSON.parse(withoutBom(text)) ?? {}) as Manifest);
  } catch (error) {
    throw new SpxError('SPX_SYNTAX', `cannot be parsed: ${errorMessage(error)}`, {
      file,
      hint: 'Fix the file.',
    });
  }
}

export function isInstalled(name: string, cwd: string): boolean {
  return (
    findUpwards(cwd, (folder) => existsSync(join(folder, 'node_modules', name, 'package.json'))) !== undefined
  );
}

/** The folder of the project's own install of a runner. A global one is never used. */
export function installedRunner(root: string, { runner, cwd, files }: Batch): string {
  if (isInstalled(runner, cwd)) return dirname(createRequire(`${cwd}/`).resolve(`${runner}/package.json`));
  throw new SpxError(
    'SPX_NO_RUNNER',
    `needs ${runner}, which is not installed in ${relativePath(root, cwd)}/node_modules`,
    {
      file: files[0],
      hint: `Install the project's dependencies, or add it: npm install --save-dev ${runner}`,
    },
  );
}

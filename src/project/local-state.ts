import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from './files';

export const LOCAL_STATE = '.spx';

/** A path under `.spx/`, for reading. Nothing is created. */
export function localPath(root: string, ...names: string[]): string {
  return join(root, LOCAL_STATE, ...names);
}

/** A path under `.spx/`, for writing. The folder is made to ignore itself before git can see anything in it. */
export function writableLocalPath(root: string, ...names: string[]): string {
  const ignoreFile = localPath(root, '.gitignore');
  if (!existsSync(ignoreFile)) writeAtomic(ignoreFile, '*\n');
  return localPath(root, ...names);
}

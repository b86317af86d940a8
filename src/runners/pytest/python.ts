import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersUpwards, relativePath } from '../../project/paths';
import { which } from '../../project/which';

/** The project's own virtualenv, else the active one, else the Python on PATH. */
export function findPython(root: string, cwd: string): string | undefined {
  const folders = foldersUpwards(relativePath(root, cwd));
  const own = folders.flatMap((folder) => ['.venv', 'venv', 'env'].map((name) => join(root, folder, name)));
  const candidates = [...own, process.env.VIRTUAL_ENV ?? []].flat().map((venv) => join(venv, 'bin/python'));
  return candidates.find((path) => existsSync(path)) ?? which('python3') ?? which('python');
}

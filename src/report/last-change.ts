/** A scenario run keeps no digest of the code, so dates must tell whether the code changed after it. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { codeReader } from '../features/evidence/code';
import { LIST_NAMES, locateList } from '../features/locate';
import { unlessMissing } from '../project/files';
import { tryGit } from '../project/git';
import { foldersUpwards } from '../project/paths';
import type { Project } from '../project/project';

/** The file of the code that was written, moved or deleted last. Deletions committed before `since` are not seen. */
export async function lastChange(project: Project, since: string): Promise<{ file: string; at: number }> {
  const { root } = project;
  const readCode = await codeReader(project, locateList(project) ?? LIST_NAMES[0]);
  const deletions = ['--name-only', '--diff-filter=D', '--no-renames', '--relative', '-z'];
  const deleted = [
    // Unlike `git diff`, this does not write the index, and so works on a full disk.
    tryGit(root, ['diff-index', ...deletions, 'HEAD', '--']),
    tryGit(root, ['log', ...deletions, '--format=', `--since=${since}`]),
  ].flatMap((names = '') => names.split('\0').filter(Boolean));
  return [...readCode().files.keys(), ...deleted]
    .map((file) => ({ file, at: changedAt(root, file) }))
    .reduce((a, b) => (b.at > a.at ? b : a), { file: '', at: 0 });
}

/** A move or a copy can keep a file's mtime, but not its ctime. A file that is gone is dated by its folder. */
export function changedAt(root: string, file: string): number {
  for (const path of foldersUpwards(file)) {
    const stats = unlessMissing(() => lstatSync(join(root, path)));
    if (stats) return stats.ctimeMs;
  }
  return Infinity;
}

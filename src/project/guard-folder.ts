import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { findUpwards } from './root';

/** The git directory of the checkout that holds `root`, found without starting git. Each worktree has its own. */
export function gitFolder(root: string): string | undefined {
  return findCheckout(root)?.git;
}

/**
 * Where the guard keeps what it has accepted. That is inside the git directory, because the call that it has
 * to judge may be the one that deletes `.spx/`, as `git clean -x` does.
 */
export function guardFolder(root: string): string {
  const outsideGit = join(root, '.spx', 'guard');
  // A project that was guarded before `git init` goes on where it was.
  const checkout = existsSync(outsideGit) ? undefined : findCheckout(root);
  if (!checkout) return outsideGit;
  const { top, git } = checkout;
  return join(git, top === root ? 'spx-guard' : `spx-guard-${encodeURIComponent(relative(top, root))}`);
}

function findCheckout(root: string): { top: string; git: string } | undefined {
  const top = findUpwards(root, (folder) => existsSync(join(folder, '.git')));
  if (top === undefined) return undefined;
  const dotGit = join(top, '.git');
  if (statSync(dotGit).isDirectory()) return { top, git: dotGit };
  return { top, git: resolve(top, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim()) };
}

import { SpxError } from './errors';

/** What git printed, or `undefined` if it failed: no repository, no such ref or path, or no git. */
export function tryGit(root: string, args: readonly string[], input?: string): string | undefined {
  const result = spawnGit(root, args, input);
  return result.status === 0 ? result.stdout : undefined;
}

/** What git printed. A failure is an error that carries git's own words. */
export function git(root: string, args: readonly string[], input?: string): string {
  const result = spawnGit(root, args, input);
  if (result.status === 0) return result.stdout;
  throw new SpxError('SPX_GIT', `git ${args[0]} failed: ${result.error?.message ?? result.stderr.trim()}`);
}

function spawnGit(
  root: string,
  args: readonly string[],
  input: string | undefined,
): import('node:child_process').SpawnSyncReturns<string> {
  return process.getBuiltinModule('node:child_process').spawnSync('git', args, {
    cwd: root,
    input,
    encoding: 'utf8',
    maxBuffer: Infinity,
    // Reading must not take the index lock from under a git command of the user's.
    env: { ...process.env, GIT_OPTIONAL_LOCKS: '0' },
  });
}

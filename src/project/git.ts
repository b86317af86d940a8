import { SpxError } from './errors';
import { withInput } from './pipes';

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
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  // Reading must not take the index lock from under a git command of the user's.
  return withInput(input, (stdin) =>
    spawnSync('git', ['--no-optional-locks', ...args], {
      cwd: root,
      stdio: [stdin, 'pipe', 'pipe'],
      encoding: 'utf8',
      maxBuffer: Infinity,
    }),
  );
}

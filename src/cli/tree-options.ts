/** What the commands on the tree have in common. */
import { usageError } from '../project/errors';
import type { TreeRunOptions } from '../tree/run';
import type { TargetOptions } from '../tree/targets';
import { type Invocation, wholeNumber } from './command';
import { ProgressLine } from './progress';

export const ALL = { all: { help: 'Cover the whole tree. This is the default' } } as const;
export const TREE = { tree: { help: 'Cover everything below the node too' } } as const;
export const CHANGED = { changed: { help: 'Reuse each pass whose inputs are all unchanged' } } as const;
export const RUNNING = {
  jobs: { help: 'How many test files may run at once', value: 'N', short: 'j' },
  timeout: { help: 'End a runner that starts or finishes no file for this long', value: 'SECONDS' },
  bail: { help: 'Stop at the first failure' },
} as const;

export function targetOptions({ args, options, cwd }: Invocation<typeof ALL>): TargetOptions {
  if (options.all && args.length > 0) throw usageError('give a node or --all, not both');
  return { targets: args, cwd };
}

type RunInvocation = Invocation<typeof ALL & typeof CHANGED & typeof RUNNING>;

/** Runs an operation with the options that all runs share, showing progress on a terminal meanwhile. */
export async function withRunOptions<Result>(
  invocation: RunInvocation,
  operation: (
    options: TreeRunOptions & { signal: AbortSignal },
    clearProgress: () => void,
  ) => Promise<Result>,
): Promise<Result> {
  const { changed, bail, jobs, timeout } = invocation.options;
  const progress = new ProgressLine();
  const options = {
    ...targetOptions(invocation),
    changed,
    bail,
    jobs: wholeNumber('jobs', jobs),
    timeout: wholeNumber('timeout', timeout),
    signal: invocation.interruption(),
    onProgress: progress.show,
  };
  try {
    return await operation(options, progress.clear);
  } finally {
    progress.clear();
  }
}

/**
 * A test that loads a build's output would pass on an old build. So the build runs first, and such a test also
 * depends on every source. That is settled by building again: where the output is the same, the pass still holds.
 */
import { remember } from '../project/collections';
import { SpxError } from '../project/errors';
import { relativePath } from '../project/paths';
import { runProcess, shellCommand } from '../project/process';
import type { Project } from '../project/project';
import { describeEnding, lastOutput } from '../runners/attempt';
import type { RunOptions } from '../runners/result';
import type { Batch } from '../runners/runner';
import { timeoutOf } from '../runners/session';
import type { Step } from '../runners/script-steps';
import { addEntries, type Entry } from './cache';
import { nextClockTick } from './clock';
import type { Judge } from './evidence';
import type { Input } from './input';
import type { Snapshot } from './snapshot';

export interface Build {
  /** The sources as they were before it began. */
  sources: Input;
  /** On the file system's clock. */
  startedAt: number;
}

/** Output that is committed, and that an incremental build left alone, can only be told by its folder. */
const OUTPUT_FOLDER = /(^|\/)(dist|build|out|lib|generated)(\/|$)/;

/** Runs what these batches need, if anything. The judge that it gives knows which passes the output confirmed. */
export async function buildFirst(
  project: Project,
  judge: Judge,
  batches: Batch[],
  options: RunOptions,
): Promise<{ build: Build; judge: Judge } | undefined> {
  const building = batches.filter(({ builds }) => builds?.length);
  if (building.length === 0) return undefined;
  const sources = judge.snapshot.input('sources', project.config.features?.list ?? '');
  const startedAt = nextClockTick(project.root);
  const steps = [...new Set(building.flatMap(({ builds = [] }) => builds))];
  const tied = steps.find((step) => !step.standsAlone);
  if (tied) throw buildError(`"${tied.line}" depends on the rest of its script, so spx cannot run it`);
  for (const step of steps) await runStep(project, step, options);

  const after = await judge.after([], () => false);
  const confirmed = building
    .flatMap(({ files }) => files)
    .flatMap((file) => after.awaitingBuild(file) ?? [])
    .map((entry): Entry => {
      const others = entry.groups.filter(([input]) => input?.[0] !== 'sources');
      return { ...entry, at: Date.now(), groups: [...others, [sources]] };
    });
  if (confirmed.length > 0) addEntries(project.root, confirmed, () => false);
  return { build: { sources, startedAt }, judge: await after.after(confirmed, () => false) };
}

async function runStep(project: Project, { line, cwd, env }: Step, options: RunOptions): Promise<void> {
  const timeout = timeoutOf(project, options);
  const ended = await runProcess(shellCommand(line), {
    cwd,
    env: { ...process.env, ...env },
    timeoutMs: timeout * 1000,
    signal: options.signal,
  });
  const ending = ended.timedOut ? `timed out after ${timeout} s` : describeEnding(ended);
  if (ending === undefined) return;
  const place = relativePath(project.root, cwd);
  throw buildError(`"${line}" ${ending} in ${place}/\n${lastOutput(ended)}`.trim());
}

function buildError(cause: string): SpxError {
  return new SpxError('SPX_BUILD_FAILED', `no test ran, for want of a build: ${cause}`, {
    hint: 'Fix the build, or set "tests.build" in spx.config.yaml to the command that the tests need, or to false.',
  });
}

/** Gives the test for whether an input may be something that the build made. `snapshot` is from after it. */
export function madeByBuild(snapshot: Snapshot, { startedAt }: Build): (input: Input) => boolean {
  const { listing } = snapshot;
  const inGit = new Set(listing.projectFiles());
  const isOutput = (path: string): boolean => {
    const stats = listing.stat(path);
    const isOwn = !/^\/|(^|\/)node_modules\//.test(path);
    if (isOwn && OUTPUT_FOLDER.test(path)) return true;
    return !!stats?.isFile() && (stats.ctimeMs >= startedAt || (isOwn && !inGit.has(path)));
  };
  const known = new Map<Input, boolean>();
  return (input) =>
    remember(known, input, () =>
      (input[0] === 'path' ? [input[1]] : snapshot.sources(input[0], input[1])).some(isOutput),
    );
}

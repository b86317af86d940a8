/** Runs test files: one start per runner, and more only to find the file that brought a runner down. */
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Grain } from '../inputs/recorder/events';
import { inParallel } from '../project/collections';
import { unlessMissing, writeAtomic } from '../project/files';
import { uniqueName } from '../project/hash';
import { writableLocalPath } from '../project/local-state';
import { isRunning } from '../project/lock';
import type { Project } from '../project/project';
import { attempt, type AttemptRequest } from './attempt';
import type { ReportEvent } from './protocol';
import type { RunOptions, TestResult } from './result';
import type { Batch, Runner, RunnerName } from './runner';
import { type Attempt, judgeAttempt } from './verdict';

const DEFAULT_TIMEOUT_SECONDS = 600;

const ROOM_BYTES = 64 * 1024;

const RUNNERS: Record<RunnerName, () => Promise<{ runner: Runner }>> = {
  vitest: () => import('./vitest/adapter'),
  jest: () => import('./jest/adapter'),
  node: () => import('./node/adapter'),
  pytest: () => import('./pytest/adapter'),
  command: () => import('./command/adapter'),
};

export type ReadyBatch = Pick<AttemptRequest, 'batch' | 'runner' | 'launch'>;

/** Throws if the batch's runner is not installed. */
export async function prepareBatch(root: string, batch: Batch): Promise<ReadyBatch> {
  const { runner } = await RUNNERS[batch.runner]();
  return { batch, runner, launch: runner.prepare(batch, root) };
}

export interface SessionOptions extends RunOptions {
  grainOf(batch: Batch): Grain;
  keepOrder: boolean;
  /** Gets the verdicts of each start, while the folder with its recordings is still there. */
  onSettled(results: TestResult[], batch: Batch, folder: string): Promise<void>;
}

export async function runBatches(
  project: Project,
  batches: ReadyBatch[],
  options: SessionOptions,
): Promise<void> {
  const total = batches.reduce((sum, { batch }) => sum + batch.files.length, 0);
  const [done, failed] = [new Set<string>(), new Set<string>()];
  let current: string | undefined;
  const hasBailed = (): boolean => (options.bail ?? false) && failed.size > 0;
  const onEvent = (event: ReportEvent): 'stop' | undefined => {
    if (event.type === 'start') current = event.file;
    if (event.type === 'result') done.add(event.file);
    if (event.type === 'result' && event.failures.length > 0) failed.add(event.file);
    options.onProgress?.({ total, done: done.size, failed: failed.size, current });
    return hasBailed() ? 'stop' : undefined;
  };

  const run = async (ready: ReadyBatch, files: string[]): Promise<void> => {
    if (hasBailed()) return;
    const batch = { ...ready.batch, files };
    const again = await inScratchFolder(project.root, async (folder) => {
      const job = { folder, jobs: options.jobs, keepOrder: options.keepOrder, listOnly: false };
      const ended = await attempt({
        ...request(project, options),
        ...ready,
        batch,
        job,
        grain: options.grainOf(batch),
        onEvent,
      });
      const verdicts = hasBailed() ? failuresOnly(ended, failed) : judgeAttempt(ended);
      if (verdicts.results.some(({ outcome }) => outcome !== 'passed')) requireRoom(folder);
      await options.onSettled(withScriptHint(verdicts.results, batch), batch, folder);
      return verdicts.again;
    });
    for (const group of again) await run(ready, group);
  };

  options.onProgress?.({ total, done: 0, failed: 0, current });
  for (const ready of batches) {
    const { files } = ready.batch;
    if (!ready.runner.runsFilesApart?.(ready.batch)) await run(ready, files);
    else await inParallel(files, options.jobs ?? 1, (file) => run(ready, [file]));
  }
}

/** The files that a runner's own config takes for tests, or what it printed if it could not say. */
export async function listTests(
  project: Project,
  ready: ReadyBatch,
  signal?: AbortSignal,
): Promise<string[] | { trouble: string }> {
  const { events, output } = await inScratchFolder(project.root, (folder) => {
    const job = { folder, keepOrder: false, listOnly: true };
    return attempt({
      ...request(project, { signal }),
      ...ready,
      job,
      grain: 'none',
      onEvent: () => undefined,
    });
  });
  if (!events.some((event) => event.type === 'end')) return { trouble: output };
  return [...new Set(events.flatMap((event) => (event.type === 'listed' ? event.file : [])))];
}

function request(project: Project, options: RunOptions): Pick<AttemptRequest, 'root' | 'signal' | 'timeout'> {
  return { root: project.root, signal: options.signal, timeout: timeoutOf(project, options) };
}

/** In seconds. */
export function timeoutOf({ config }: Project, { timeout }: RunOptions): number {
  return timeout ?? config.tests?.timeout ?? DEFAULT_TIMEOUT_SECONDS;
}

/** A full disk brings a runner down too. That is an error, and says nothing of the tests. */
function requireRoom(folder: string): void {
  writeAtomic(join(folder, 'room'), Buffer.alloc(ROOM_BYTES));
}

/** Tells, once, what the `test` script does and spx does not, since a failure may come from that. */
function withScriptHint(results: TestResult[], { script }: Batch): TestResult[] {
  const first = results.find(({ outcome }) => outcome !== 'passed');
  if (!first || !script?.unfollowed.length) return results;
  const message = `spx leaves out: ${script.unfollowed.join('; ')}. If the tests need that, start spx the same way.`;
  const failures = [...(first.failures ?? []), { name: 'The test script', message }];
  return results.with(results.indexOf(first), { ...first, failures });
}

/** A run that was stopped has no complete report, so only its failures stand. */
function failuresOnly(ended: Attempt, failed: Set<string>): ReturnType<typeof judgeAttempt> {
  const files = ended.files.filter((file) => failed.has(file));
  return {
    results: judgeAttempt({ ...ended, files, events: [...ended.events, { type: 'end' }] }).results,
    again: [],
  };
}

async function inScratchFolder<T>(root: string, work: (folder: string) => Promise<T>): Promise<T> {
  const runs = writableLocalPath(root, 'runs');
  const remove = (name: string): void => rmSync(join(runs, name), { recursive: true, force: true });
  // A run that was killed could not clear up after itself.
  (unlessMissing(() => readdirSync(runs)) ?? []).filter((name) => !isRunning(parseInt(name))).forEach(remove);
  const name = uniqueName();
  mkdirSync(join(runs, name), { recursive: true, mode: 0o700 });
  try {
    return await work(join(runs, name));
  } finally {
    remove(name);
  }
}

/** Starts a runner once and follows its report. */
import { closeSync, openSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { type Grain, MAIN_SCOPE, SETTINGS_KEY } from '../inputs/recorder/events';
import { withRecorder } from '../inputs/recorder/handover';
import { relativePath } from '../project/paths';
import { type ProcessResult, startProcess } from '../project/process';
import { type Job, JOB_FILE, REPORT_FILE, type ReportEvent } from './protocol';
import type { Batch, Launch, Runner } from './runner';
import type { Attempt } from './verdict';

const POLL_MS = 40;
const OUTPUT_KEPT = 6000;

export interface AttemptRequest {
  root: string;
  batch: Batch;
  runner: Runner;
  launch(job: Job): Launch;
  job: Pick<Job, 'folder' | 'jobs' | 'keepOrder' | 'listOnly'>;
  grain: Grain;
  timeout: number;
  signal: AbortSignal | undefined;
  /** Told of each event as it comes. Returning `stop` ends the runner. */
  onEvent(event: ReportEvent): 'stop' | undefined;
}

export async function attempt(request: AttemptRequest): Promise<Attempt> {
  const { root, batch, timeout, signal } = request;
  const { folder } = request.job;
  const files = batch.files.map((file) => join(root, file));
  const job: Job = { ...request.job, cwd: batch.cwd, files, args: batch.rule?.args ?? [] };
  const launch = request.launch(job);
  writeFileSync(join(folder, JOB_FILE), JSON.stringify(job));
  const report = followLines(join(folder, REPORT_FILE));

  const storedPath = storedPaths(root, batch.files);
  const events: ReportEvent[] = [];
  let lastEventAt = Date.now();
  let timedOut = false;
  let patience = timeout;
  const running = startProcess(launch.command, { cwd: batch.cwd, env: environment(request, launch), signal });
  const accept = (event: ReportEvent): void => {
    if ('file' in event && event.file !== undefined) event.file = storedPath(event.file);
    events.push(event);
    lastEventAt = Date.now();
    if (event.type === 'end') patience = Math.min(timeout, Math.max(60, timeout / 10));
    if (request.onEvent(event) === 'stop') running.stop();
  };
  const poll = setInterval(() => {
    report.readNew().forEach(accept);
    if (timedOut || Date.now() - lastEventAt < patience * 1000) return;
    timedOut = true;
    running.stop();
  }, POLL_MS);
  try {
    const ended = await running.result;
    [...report.readNew(), ...(launch.readReport?.({ ...ended, timedOut }) ?? [])].forEach(accept);
    const hasFinished = batch.runner !== 'command' && events.some(({ type }) => type === 'end');
    const lateness = hasFinished ? describeLingering(batch, patience) : `timed out after ${timeout} s`;
    const ending = timedOut ? lateness : describeEnding(ended);
    return { files: batch.files, events, ending, timedOut, output: lastOutput(ended) };
  } finally {
    clearInterval(poll);
    report.close();
  }
}

function environment({ root, batch, runner, job, grain }: AttemptRequest, launch: Launch): NodeJS.ProcessEnv {
  // Inherited from an outer `node --test`, this variable would make the inner one run nothing.
  const { NODE_TEST_CONTEXT: _outer, ...env } = { ...process.env, ...batch.script?.env, ...launch.env };
  const settings = { folder: job.folder, root, scope: MAIN_SCOPE, runner: batch.runner, grain };
  if (runner.recorder === 'preload') return withRecorder(env, settings);
  return runner.recorder === 'driver' ? { ...env, [SETTINGS_KEY]: JSON.stringify(settings) } : env;
}

function describeLingering({ runner }: Batch, seconds: number): string {
  const wayOut = runner === 'jest' ? '. Close what the tests leave open, or set forceExit in its config' : '';
  return `finished, and timed out after ${seconds} s more without exiting${wayOut}`;
}

export function describeEnding({ exitCode, signal }: ProcessResult): string | undefined {
  if (exitCode === 0) return undefined;
  return signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
}

export function lastOutput({ stdout, stderr }: ProcessResult): string {
  const ends = [stdout, stderr].map((text) => stripVTControlCharacters(text.slice(-OUTPUT_KEPT)).trim());
  return ends.filter(Boolean).join('\n');
}

/** Runners name a test file by its absolute path, and some resolve symbolic links first. */
function storedPaths(root: string, files: string[]): (absolute: string) => string {
  const known = new Map(files.map((file) => [join(root, file), file]));
  for (const [path, file] of known) {
    const real = realpathSync.native(path);
    if (!known.has(real)) known.set(real, file);
  }
  return (absolute) => known.get(absolute) ?? relativePath(root, absolute);
}

function followLines(path: string): { readNew(): ReportEvent[]; close(): void } {
  const descriptor = openSync(path, 'a+');
  const decoder = new StringDecoder();
  let unfinished = '';
  return {
    readNew() {
      const lines = (unfinished + decoder.write(readFileSync(descriptor))).split('\n');
      unfinished = lines.pop() ?? '';
      return lines.map(parseEvent);
    },
    close: () => closeSync(descriptor),
  };
}

function parseEvent(line: string): ReportEvent {
  try {
    return JSON.parse(line) as ReportEvent;
  } catch {
    return { type: 'fault', failure: { name: 'Damaged report', message: line.slice(0, 200) } };
  }
}

import type { ChildProcess } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { errorCode, SpxError } from './errors';
import { LIMITS } from './limits';
import { openPipe, withInput } from './pipes';

/** How long a process group has to end by itself before it is killed. */
const GRACE_MS = 2000;

export interface ProcessOptions {
  cwd: string;
  /** The whole environment. Default: spx's own. */
  env?: NodeJS.ProcessEnv | undefined;
  /** Written to stdin, which is then closed. */
  input?: string | undefined;
  /** Leaves stdin open and stdout unread, for a caller that talks to the process. */
  interactive?: boolean | undefined;
  timeoutMs?: number | undefined;
  /** Ends the process group and rejects with `SPX_INTERRUPTED`. */
  signal?: AbortSignal | undefined;
}

export interface ProcessResult {
  /** `null` when a signal ended it. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  /** Output went past the limit, and its start was dropped. */
  truncated: boolean;
}

export interface RunningProcess {
  pid: number | undefined;
  /** Only for an interactive process. */
  stdin: Writable | undefined;
  stdout: Readable;
  /** Settles once the process has ended, and with it everything that it started. */
  result: Promise<ProcessResult>;
  /** Ends the process group. `result` then resolves. */
  stop(): void;
}

/** A program and its arguments, which no shell sees. */
export type Command = readonly [program: string, ...args: string[]];

/** A command line that the user wrote. Pass data to it in the environment or on stdin, never in the line. */
export function shellCommand(line: string): Command {
  return ['sh', '-c', line];
}

/** Quotes a word for a POSIX shell, if it needs it. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function interruptedError(): SpxError {
  return new SpxError('SPX_INTERRUPTED', 'interrupted');
}

export async function runProcess(command: Command, options: ProcessOptions): Promise<ProcessResult> {
  return startProcess(command, options).result;
}

/** Starts a process in a group of its own, so that nothing it starts can outlive it. */
export function startProcess([program, ...args]: Command, options: ProcessOptions): RunningProcess {
  const { cwd, env, input, interactive, timeoutMs, signal } = options;
  if (signal?.aborted) throw interruptedError();
  // Loaded here because most commands start no process.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const [child, pipes] = withInput(input, (given) => {
    const opened = [
      interactive ? openPipe('read') : undefined,
      openPipe('write'),
      openPipe('write'),
    ] as const;
    try {
      const stdio = opened.map((pipe) => pipe?.childEnd ?? given);
      return [spawn(program, args, { cwd, env, stdio, detached: true }), opened] as const;
    } catch (error) {
      for (const pipe of opened) pipe?.ownEnd.destroy();
      throw error;
    } finally {
      for (const pipe of opened) if (pipe) closeSync(pipe.childEnd);
    }
  });
  const [stdin, stdout, stderr] = [pipes[0]?.ownEnd, pipes[1].ownEnd, pipes[2].ownEnd];
  const captured = [capture(interactive ? undefined : stdout), capture(stderr)] as const;

  const timers: NodeJS.Timeout[] = [];
  let timedOut = false;
  let ended = false;
  const kill = (): void => signalGroup(child, 'SIGKILL');
  const stop = (): void => {
    if (ended) return;
    signalGroup(child, 'SIGTERM');
    timers.push(setTimeout(kill, GRACE_MS));
  };
  const expire = (): void => {
    timedOut = !ended;
    stop();
  };
  if (timeoutMs !== undefined) timers.push(setTimeout(expire, timeoutMs));
  signal?.addEventListener('abort', stop);
  const untrack = killOnExit(kill);

  const finish = async (): Promise<ProcessResult> => {
    try {
      const [exitCode, endedBy] = await new Promise<[number | null, NodeJS.Signals | null]>(
        (resolve, reject) => {
          child
            .on('error', (error) => reject(startError(program, error)))
            .on('exit', (...ending) => resolve(ending));
        },
      );
      ended = true;
      kill();
      // Two turns of the event loop empty the pipes. Their end may never come, if a daemon left the group with them.
      for (let turn = 0; turn < 2; turn++) await new Promise((resolve) => setImmediate(resolve));
      if (signal?.aborted) throw interruptedError();
      const [out, err] = [captured[0](), captured[1]()];
      return {
        exitCode,
        signal: endedBy,
        timedOut,
        stdout: out.text,
        stderr: err.text,
        truncated: out.truncated || err.truncated,
      };
    } finally {
      for (const stream of [stdin, stdout, stderr]) stream?.destroy();
      timers.forEach(clearTimeout);
      signal?.removeEventListener('abort', stop);
      untrack();
    }
  };
  return { pid: child.pid, stdin, stdout, result: finish(), stop };
}

function startError(program: string, error: Error): SpxError {
  const cause = errorCode(error) === 'ENOENT' ? 'it was not found' : error.message;
  return new SpxError('SPX_CANNOT_START', `cannot start ${program}: ${cause}`, {
    hint: 'Install it, or put it on PATH.',
  });
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The group has ended already.
  }
}

const liveGroups = new Set<() => void>();

function killLiveGroups(): void {
  for (const kill of liveGroups) kill();
}

function killOnExit(kill: () => void): () => void {
  if (liveGroups.size === 0) process.on('exit', killLiveGroups);
  liveGroups.add(kill);
  return () => {
    liveGroups.delete(kill);
    if (liveGroups.size === 0) process.off('exit', killLiveGroups);
  };
}

/** Keeps the end of a stream, which is where runners put their verdict. */
function capture(stream: Readable | undefined): () => { text: string; truncated: boolean } {
  const chunks: Buffer[] = [];
  let size = 0;
  let truncated = false;
  stream?.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    for (; size > LIMITS.outputBytes; truncated = true) size -= chunks.shift()?.length ?? size;
  });
  return () => ({ text: Buffer.concat(chunks).toString(), truncated });
}

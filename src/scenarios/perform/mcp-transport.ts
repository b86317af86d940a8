import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { LIMITS } from '../../project/limits';
import type { Server } from '../suite/model';

const GRACE_MS = 1000;
const STDERR_KEPT = 2000;

/** The SDK's stdio transport ends only the process that it started, which for `npx` is not the server. This ends the group. */
export class GroupTransport implements Transport {
  onclose?: (() => void) | undefined;
  onmessage?: ((message: JSONRPCMessage) => void) | undefined;
  /** The end of what the server logged. */
  stderr = '';
  ended = false;

  private readonly child: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<void>;

  constructor({ command, args = [], env, cwd = '.' }: Server, root: string) {
    const options = {
      cwd: resolve(root, cwd),
      env: { ...process.env, ...env },
      detached: process.platform !== 'win32',
    };
    const child = (this.child = spawn(command, args, options));
    process.on('exit', this.kill);
    child.on('error', (error) => (this.stderr = error.message));
    child.stdin.on('error', () => {});
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (this.stderr = (this.stderr + text).slice(-STDERR_KEPT)));
    child.on('exit', () => {
      this.kill();
      // A daemon that left the group can hold the pipes open for ever.
      setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), GRACE_MS).unref();
    });
    this.closed = new Promise<void>((done) => child.on('close', () => done())).then(() => {
      this.ended = true;
      process.off('exit', this.kill);
      this.onclose?.();
    });
  }

  async start(): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: LIMITS.outputBytes });
    this.child.stdout.on('data', (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch {
        this.stderr = `it sent a message of more than ${LIMITS.outputBytes / 2 ** 20} MiB`;
        this.kill();
      }
      for (let message = nextMessage(buffer); message; message = nextMessage(buffer))
        this.onmessage?.(message);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    const timers = [setTimeout(() => this.signal('SIGTERM'), GRACE_MS / 4), setTimeout(this.kill, GRACE_MS)];
    await this.closed;
    timers.forEach(clearTimeout);
  }

  private readonly kill = (): void => this.signal('SIGKILL');

  private signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    try {
      if (pid !== undefined && !this.ended) process.kill(process.platform === 'win32' ? pid : -pid, signal);
    } catch {
      // The group has ended already.
    }
  }
}

function nextMessage(buffer: ReadBuffer): JSONRPCMessage | null {
  for (;;) {
    try {
      return buffer.readMessage();
    } catch {
      // Servers log to stdout by mistake. Such a line is no message.
    }
  }
}

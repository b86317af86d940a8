import { resolve } from 'node:path';
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { errorMessage } from '../../project/errors';
import { LIMITS } from '../../project/limits';
import { type RunningProcess, startProcess } from '../../project/process';
import type { Server } from '../suite/model';

/** How long a server has to end by itself once its input is closed. */
const GRACE_MS = 250;

/** The SDK's stdio transport ends only the process that it started, which for `npx` is not the server. This ends the group. */
export class GroupTransport implements Transport {
  onclose?: (() => void) | undefined;
  onmessage?: ((message: JSONRPCMessage) => void) | undefined;
  /** Set once the server has ended: what it logged, or why it could not go on. */
  lastWords: string | undefined;

  private readonly server: RunningProcess;
  private readonly ended: Promise<void>;
  private fault = '';

  constructor({ command, args = [], env, cwd = '.' }: Server, root: string) {
    this.server = startProcess([command, ...args], {
      cwd: resolve(root, cwd),
      env: { ...process.env, ...env },
      interactive: true,
    });
    this.ended = this.server.result
      .then(({ stderr }) => this.fault || stderr.trim(), errorMessage)
      .then((lastWords) => {
        this.lastWords = lastWords;
        this.onclose?.();
      });
  }

  async start(): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: LIMITS.outputBytes });
    this.server.stdout.on('data', (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch {
        this.fault = `it sent a message of more than ${LIMITS.outputBytes / 2 ** 20} MiB`;
        this.server.stop();
      }
      for (let message = nextMessage(buffer); message; message = nextMessage(buffer))
        this.onmessage?.(message);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.server.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.server.stdin?.end();
    const timer = setTimeout(() => this.server.stop(), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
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

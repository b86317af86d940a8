/**
 * Standard streams for a child process. Node's own are sockets, which a script cannot open as `/dev/stderr`,
 * and which agents' sandboxes do not let a Node child use at all. These are real pipes and files.
 */
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';

function inTemporaryFolder<T>(work: (folder: string) => T): T {
  const folder = mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'spx-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Calls `start` with a descriptor from which the child can read `input`. */
export function withInput<T>(input: string | undefined, start: (stdin: number | 'ignore') => T): T {
  if (input === undefined) return start('ignore');
  return inTemporaryFolder((folder) => {
    writeFileSync(join(folder, 'input'), input);
    const descriptor = openSync(join(folder, 'input'), 'r');
    try {
      return start(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

export interface Pipe {
  /** The end to give to the child, and then to close here. */
  childEnd: number;
  ownEnd: Socket;
}

export function openPipes(): Record<'stdin' | 'stdout' | 'stderr', Pipe> {
  return inTemporaryFolder((folder) => {
    const { execFileSync } = process.getBuiltinModule('node:child_process');
    const { Socket } = process.getBuiltinModule('node:net');
    execFileSync('mkfifo', ['0', '1', '2'], {
      cwd: folder,
      env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
      stdio: 'ignore',
    });
    const open = (name: string): Pipe => {
      const reader = openSync(join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK);
      const writer = openSync(join(folder, name), constants.O_WRONLY);
      const childReads = name === '0';
      const ownEnd = new Socket({
        fd: childReads ? writer : reader,
        readable: !childReads,
        writable: childReads,
      });
      // A child that does not read its input closes the pipe, which is no fault.
      return { childEnd: childReads ? reader : writer, ownEnd: ownEnd.on('error', () => {}) };
    };
    return { stdin: open('0'), stdout: open('1'), stderr: open('2') };
  });
}

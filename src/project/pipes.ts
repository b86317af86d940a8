/**
 * Standard streams for a child process. Node's own are sockets, which a script cannot open as `/dev/stderr`,
 * and which agents' sandboxes do not let a Node child use at all. These are real pipes and files.
 */
import { closeSync, constants, mkdtempSync, openSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { errorCode, errorMessage, SpxError } from './errors';

/** Runs work in a new folder, and removes it. A failure of the system there is told apart from one in the project. */
export function inTemporaryFolder<T>(work: (folder: string) => T): T {
  const parent = process.getBuiltinModule('node:os').tmpdir();
  let folder: string | undefined;
  try {
    return work((folder = mkdtempSync(join(parent, 'spx-'))));
  } catch (error) {
    const isThere = folder === undefined || ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
    throw isThere ? unusable(parent, errorMessage(error)) : error;
  } finally {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  }
}

function unusable(folder: string, cause: string): SpxError {
  return new SpxError('SPX_SYSTEM', `cannot use the temporary folder ${folder}: ${cause}`, {
    hint: 'Free some space there, or set TMPDIR to a folder that can be written to.',
  });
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

export function openPipe(childWill: 'read' | 'write'): Pipe {
  if (spare.length === 0) makeFifos();
  const { reader, writer } = spare.pop() as Fifo;
  const { Socket } = process.getBuiltinModule('node:net');
  const childReads = childWill === 'read';
  const ownEnd = new Socket({
    fd: childReads ? writer : reader,
    readable: !childReads,
    writable: childReads,
  });
  // A child that does not read its input closes the pipe, which is no fault.
  return { childEnd: childReads ? reader : writer, ownEnd: ownEnd.on('error', () => {}) };
}

interface Fifo {
  reader: number;
  writer: number;
}

/** Open and nameless, so a kill leaves nothing behind. Each is used once, as a daemon may keep the child's end. */
const spare: Fifo[] = [];
const LARGEST_BATCH = 64;
let batchSize = 4;

/** Node cannot make one, and starting `mkfifo` costs as much as a short command. So each start makes more. */
function makeFifos(): void {
  const names = Array.from({ length: batchSize }, (_, i) => String(i));
  batchSize = Math.min(2 * batchSize, LARGEST_BATCH);
  inTemporaryFolder((folder) => {
    const { status, error, stderr } = process
      .getBuiltinModule('node:child_process')
      .spawnSync('mkfifo', names, {
        cwd: folder,
        env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
        stdio: ['ignore', 'ignore', 'pipe'],
        encoding: 'utf8',
      });
    if (error) throw error;
    if (status !== 0) throw unusable(dirname(folder), stderr.split('\n')[0] ?? '');
    for (const name of names) {
      const reader = openSync(join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ reader, writer: openSync(join(folder, name), constants.O_WRONLY) });
      // Not left to `rmSync`: while its last `stat` was of a FIFO, Node loads packages without resolving links to them.
      unlinkSync(join(folder, name));
    }
  });
}

import { fstatSync, statSync, writeSync } from 'node:fs';
import { errorCode } from './errors';

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;
export type Output = typeof STDOUT | typeof STDERR;

const streamed = new Set<Output>();

/** Writes straight to the descriptor: setting up `process.stdout` would add a fifth to a quick command. */
export function write(output: Output, text: string): void {
  let rest = Buffer.from(text);
  try {
    while (rest.length > 0 && !streamed.has(output)) rest = rest.subarray(writeSync(output, rest));
  } catch (error) {
    // The reader has gone, as in `spx status | head`.
    if (errorCode(error) === 'EPIPE') return;
    if (errorCode(error) !== 'EAGAIN') throw error;
    // A full non-blocking pipe needs the stream. Later writes must queue behind this one.
    streamed.add(output);
  }
  if (rest.length > 0) (output === STDOUT ? process.stdout : process.stderr).write(rest);
}

/** node:tty loads node:net, so it is not asked about a pipe, a file or the null device. */
export function isTerminal(descriptor: typeof STDIN | Output): boolean {
  // After a plain `stat` of a pipe, Node's `require` stops resolving links. One with bigints leaves no such trace.
  const stats = fstatSync(descriptor, { bigint: true });
  const mayBe = stats.isCharacterDevice() && stats.rdev !== statSync('/dev/null', { bigint: true }).rdev;
  return mayBe && process.getBuiltinModule('node:tty').isatty(descriptor);
}

export async function readStdin(): Promise<string> {
  return process.getBuiltinModule('node:stream/consumers').text(process.stdin);
}

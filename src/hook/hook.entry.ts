/** `spx hook HOST`. It always exits 0, because each host reads the other exit codes in its own way. */
import { readSync } from 'node:fs';
import { type Host, HOSTS, isHost } from '../guard/protected';
import { STDERR, STDIN, STDOUT, write } from '../project/stdio';
import { respond } from './respond';

async function main(host: Host): Promise<void> {
  const output = await respond(host, await readPayload());
  if (output) write(STDOUT, `${JSON.stringify(output)}\n`);
}

/** Setting up `process.stdin` would cost more than all the rest, so it is only for a pipe that will not block. */
async function readPayload(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for (let size = -1; size !== 0;) {
      const chunk = Buffer.allocUnsafe(65_536);
      size = readSync(STDIN, chunk);
      chunks.push(chunk.subarray(0, size));
    }
  } catch {
    for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
  }
  return Buffer.concat(chunks).toString();
}

const host = process.argv[3] ?? '';
if (isHost(host)) void main(host);
else {
  // Exit 2, as for any other bad usage, would make a host deny every call.
  write(STDERR, `spx: there is no host "${host}". Use one of: ${HOSTS.join(', ')}.\n`);
  process.exitCode = 1;
}

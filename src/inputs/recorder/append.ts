import { closeSync, openSync, writeSync } from 'node:fs';

/** `appendFileSync` goes through other functions of `fs`, which a test may have left mocked. */
export function append(path: string, text: string): void {
  const descriptor = openSync(path, 'a');
  try {
    const bytes = Buffer.from(text);
    for (let sent = 0; sent < bytes.length;) sent += writeSync(descriptor, bytes, sent);
  } finally {
    closeSync(descriptor);
  }
}

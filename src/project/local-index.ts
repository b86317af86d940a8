/** `.spx/index/` only saves work. What cannot be read is worked out again, and what cannot be written is not kept. */
import { readFileSync } from 'node:fs';
import { writeAtomic } from './files';
import { localPath, writableLocalPath } from './local-state';
import { VERSION } from './package';

// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- this version of spx wrote it
export function readIndex<Content>(root: string, name: string): Content | undefined {
  try {
    const [version, content] = JSON.parse(readFileSync(localPath(root, 'index', name), 'utf8')) as [
      string,
      Content,
    ];
    return version === VERSION ? content : undefined;
  } catch {
    return undefined;
  }
}

export function writeIndex(root: string, name: string, content: unknown): void {
  try {
    writeAtomic(writableLocalPath(root, 'index', name), JSON.stringify([VERSION, content]));
  } catch {
    // `status` must work in a read-only checkout.
  }
}

/** `.spx/index/` only saves work. What cannot be read is worked out again, and what cannot be written is not kept. */
import { readFileSync } from 'node:fs';
import { writeAtomic } from './files';
import { localPath, writableLocalPath } from './local-state';
import { BUILD } from './package';

// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- this build of spx wrote it
export function readIndex<Content>(root: string, name: string): Content | undefined {
  try {
    const [build, content] = JSON.parse(readFileSync(localPath(root, 'index', name), 'utf8')) as [
      string,
      Content,
    ];
    return build === BUILD ? content : undefined;
  } catch {
    return undefined;
  }
}

export function writeIndex(root: string, name: string, content: unknown): void {
  try {
    writeAtomic(writableLocalPath(root, 'index', name), JSON.stringify([BUILD, content]));
  } catch {
    // `status` must work in a read-only checkout.
  }
}

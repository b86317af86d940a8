import { statSync, writeFileSync } from 'node:fs';
import { writableLocalPath } from '../project/local-state';

/** A time on the file system's own clock that every earlier change is before, and no later one is. */
export function nextClockTick(root: string): number {
  const path = writableLocalPath(root, 'clock');
  const now = (): number => (writeFileSync(path, '.'), statSync(path).ctimeMs);
  const first = now();
  for (const deadline = Date.now() + 2500; Date.now() < deadline;) {
    const next = now();
    if (next > first) return next;
  }
  return first;
}

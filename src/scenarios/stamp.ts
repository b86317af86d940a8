import { statSync } from 'node:fs';

/** Differs once a file has been written to or replaced. `undefined` if there is no such file. */
export function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

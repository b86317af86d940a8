import { statSync } from 'node:fs';
import { errorCode } from './errors';

/** Changes with each write, since no program can set the change time. Empty for a path that is not there. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' ? '' : 'unreadable';
  }
}

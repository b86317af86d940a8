import { join } from 'node:path';
import { version } from '../../package.json';

export const VERSION: string = version;

/** A file that the build puts in `dist/`. Every bundle sits directly in that folder. */
export function builtFile(name: string): string {
  return join(__dirname, name);
}

import { join } from 'node:path';
import { version } from '../../package.json';

export const VERSION: string = version;

/** A digest of the source, which the build fills in. Two installs from git can differ and have the same version. */
export const BUILD: string = `${version} ${process.env.SPX_SOURCE_DIGEST}`;

/** A file that the build puts in `dist/`. Every bundle sits directly in that folder. */
export function builtFile(name: string): string {
  return join(__dirname, name);
}

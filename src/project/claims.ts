import { join } from 'node:path';
import { writeAtomic } from './files';

/**
 * Writes a file that the guard protects: a record, the feature list, a receipt or the scenario state.
 * All such writes pass through here, which is how the guard tells spx's own from an agent's.
 * Call it under the lock that covers the file, with a path relative to the root.
 */
export function writeClaim(root: string, file: string, text: string, mode?: number): void {
  writeAtomic(join(root, file), text, mode);
}

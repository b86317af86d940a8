/** Reports that spx wrote into the project. Under any name they are not code, as long as their bytes stay. */
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { usageError } from '../../project/errors';
import { writeAtomic } from '../../project/files';
import { blobId } from '../../project/hash';
import { readIndex, writeIndex } from '../../project/local-index';
import { isInside, relativePath } from '../../project/paths';
import type { FileIds } from './code-files';

const INDEX = 'outputs';

type Outputs = [file: string, id: string][];

/** Writes a report to the file that `--out` names. */
export function saveOutput(root: string, cwd: string, out: string, text: string): void {
  const path = resolve(cwd, out);
  // Replacing a device or a pipe would destroy it.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw usageError(`--out ${out} is not a regular file`, 'Name a file, or drop --out to print the report.');
  writeAtomic(path, text);
  const written = realpathSync.native(path);
  if (isInside(root, written)) noteOutput(root, relativePath(root, written), text);
}

function noteOutput(root: string, file: string, text: string): void {
  writeIndex(root, INDEX, [...new Map(readIndex<Outputs>(root, INDEX)).set(file, blobId(text))]);
}

export function dropOutputs(root: string, files: FileIds): void {
  for (const [file, id] of readIndex<Outputs>(root, INDEX) ?? [])
    if (files.get(file) === id) files.delete(file);
}

/** Reports that spx wrote into the project. Under any name they are not code, as long as their bytes stay. */
import { blobId } from '../../project/hash';
import { readIndex, writeIndex } from '../../project/local-index';
import type { FileIds } from './code-files';

const INDEX = 'outputs';

type Outputs = [file: string, id: string][];

export function noteOutput(root: string, file: string, text: string): void {
  writeIndex(root, INDEX, [...new Map(readIndex<Outputs>(root, INDEX)).set(file, blobId(text))]);
}

export function dropOutputs(root: string, files: FileIds): void {
  for (const [file, id] of readIndex<Outputs>(root, INDEX) ?? [])
    if (files.get(file) === id) files.delete(file);
}

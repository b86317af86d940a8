/** A file that calls `process.exit(0)` half-way looks like a pass to node:test. So one that does finish says so. */
import { readFileSync } from 'node:fs';
import { append } from '../../inputs/recorder/append';
import { unlessMissing } from '../../project/files';

export function markFinished(folder: string, file: string): void {
  append(`${folder}/finished`, `\0${file}\0`);
}

export function hasFinished(folder: string, file: string): boolean {
  return unlessMissing(() => readFileSync(`${folder}/finished`).includes(`\0${file}\0`)) ?? false;
}

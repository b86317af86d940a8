import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode, SpxError } from './errors';
import { uniqueName } from './hash';
import { LIMITS } from './limits';

function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** Runs a file operation, giving `undefined` if the path does not exist. Other failures are never "no data". */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A file as UTF-8, byte-order mark included, or `undefined` if absent. `shownAs` names it in errors. */
export function readText(path: string, shownAs: string = path): string | undefined {
  return readBytes(path, shownAs)?.toString();
}

/** The same for a file that spx obeys or writes back, where a byte that is no UTF-8 would be misread or lost. */
export function readExactText(path: string, shownAs: string): string | undefined {
  const bytes = readBytes(path, shownAs);
  return bytes && exactText(bytes, shownAs);
}

export function exactText(bytes: Buffer, file: string): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new SpxError('SPX_SYNTAX', 'is not UTF-8', { file, hint: 'Save it as UTF-8.' });
}

function readBytes(path: string, shownAs: string): Buffer | undefined {
  const stats = unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  if (!stats.isFile()) {
    throw new SpxError('SPX_NOT_A_FILE', 'is not a regular file', { file: shownAs, hint: 'Move it away.' });
  }
  if (stats.size > LIMITS.fileBytes) {
    throw new SpxError('SPX_LIMIT', `is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`, {
      file: shownAs,
      hint: 'Split it into smaller files.',
    });
  }
  return unlessMissing(() => readFileSync(path));
}

export function withoutBom(text: string): string {
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

/**
 * Replaces a file in one step: a reader, or a kill at any point, finds the old content or the new.
 * An existing file keeps its mode unless one is given, and a symbolic link stays a link.
 */
export function writeAtomic(path: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync.native(path) : path;
  const finalMode = mode ?? existing?.mode;
  const temporary = join(dirname(target), `.${basename(target)}.${uniqueName()}.tmp`);
  if (!existing) mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, content, { flag: 'wx', mode: finalMode });
    if (finalMode !== undefined) chmodSync(temporary, finalMode);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    // Node's message names the temporary file, or none.
    if (error instanceof Error)
      error.message = `cannot write ${path}: ${error.message.replace(/, \w+( '.*)?$/s, '')}`;
    throw error;
  }
}

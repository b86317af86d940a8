import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../project/files';
import { lineEnding } from './list/json-edit';
import type { Feature, FeatureStatus } from './list/model';
import { progressLog } from './locate';

const HEADING = '## Test Verification';

export function progressLine(
  { id, name }: Feature,
  status: FeatureStatus,
  detail: string | undefined,
): string {
  const line = `- ${id}: ${name} - ${status.toUpperCase()}${detail ? ` (${detail})` : ''}`;
  return line.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');
}

/** Adds lines to the log, which agents write in too: it is appended to, never rewritten. */
export function logProgress(root: string, listFile: string, news: readonly string[]): void {
  if (news.length === 0) return;
  const file = progressLog(root, listFile);
  const log = readText(join(root, file), file) ?? '';
  // A command that was killed after this step is being run again.
  if (log.trimEnd().endsWith(`\n${news.join(lineEnding(log))}`)) return;
  const lines = [...news, ''];
  const lastHeading = log.match(/^\uFEFF?#.*/gm)?.at(-1);
  if (lastHeading?.trim() !== HEADING) lines.unshift(...(log ? [''] : []), HEADING);
  if (log && !log.endsWith('\n')) lines.unshift('');
  appendWhole(join(root, file), lines.join(lineEnding(log)));
}

/** A disk that fills up takes part of a text. Half a line that says PASSED must not stay. */
function appendWhole(path: string, text: string): void {
  const descriptor = openSync(path, 'a');
  const { size } = fstatSync(descriptor);
  try {
    appendFileSync(descriptor, text);
  } catch (error) {
    ftruncateSync(descriptor, size);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

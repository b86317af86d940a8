import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../project/files';
import { lineEnding } from './list/json-edit';
import type { Feature, FeatureStatus } from './list/model';
import { progressLog } from './locate';

const HEADING = '## Test Verification';

/** Adds one line to the log, which agents write in too: it is appended to, never rewritten. */
export function logProgress(
  root: string,
  listFile: string,
  { id, name }: Feature,
  status: FeatureStatus,
  detail: string | undefined,
): void {
  const file = progressLog(root, listFile);
  const log = readText(join(root, file), file) ?? '';
  const line = `- ${id}: ${name} - ${status.toUpperCase()}${detail ? ` (${detail})` : ''}`;
  const lines = [line.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' '), ''];
  // A command that was killed after this step is being run again.
  if (log.trimEnd().endsWith(`\n${lines[0]}`)) return;
  const lastHeading = log.match(/^\uFEFF?#.*/gm)?.at(-1);
  if (lastHeading?.trim() !== HEADING) lines.unshift(...(log ? [''] : []), HEADING);
  if (log && !log.endsWith('\n')) lines.unshift('');
  appendFileSync(join(root, file), lines.join(lineEnding(log)));
}

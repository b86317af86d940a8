/** Tells a background job that is about a protected file from a server that merely runs while a person edits it. */
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Call } from '../calls';
import { ask } from '../jobs';

/** A larger file is a program or a bundle, and no script that an agent wrote. */
const SCRIPT_BYTES = 20_000;
const SCRIPT = /[\w./@-]+\.([cm]?[jt]s|py|rb|pl|php|(ba)?sh)\b/g;

/** Whether a name is in the job's command lines, or in a script that they run. */
export function jobNames(root: string, { command = '', job }: Call, name: string): boolean {
  const lines = [
    command,
    ...(job?.pids ?? []).map((pid) => ask(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))),
  ].join('\n');
  const scripts = (lines.match(SCRIPT) ?? []).map((word) => ask(() => readScript(resolve(root, word))));
  return [lines, ...scripts].some((text) => text?.split(/[^\w.-]+/).includes(name));
}

function readScript(path: string): string | undefined {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= SCRIPT_BYTES ? readFileSync(path, 'utf8') : undefined;
}

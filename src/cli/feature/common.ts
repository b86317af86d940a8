import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Step } from '../../features/list/model';
import { usageError } from '../../project/errors';
import { unlessMissing } from '../../project/files';
import { shellQuote } from '../../project/process';
import { openProject, type Project } from '../../project/project';
import type { Line } from '../../report/lines';
import type { Reply } from '../command';

export const LIST_OPTION = {
  list: { value: 'PATH', help: "The feature list. Default: the config's, or the first of the usual names" },
} as const;

interface Scope {
  project: Project;
  list: string | undefined;
  /** What the reply's commands need in order to reach the same list. */
  flags: string;
}

export async function openScope(cwd: string, options: { list?: string }): Promise<Scope> {
  const { list } = options;
  return {
    project: await openProject(cwd),
    list: list === undefined ? undefined : fromHere(cwd, list),
    flags: list === undefined ? '' : ` --list ${shellQuote(list)}`,
  };
}

/** A path as typed, in the terms of the root, whose symbolic links are resolved. */
export function fromHere(cwd: string, path: string): string {
  const absolute = resolve(cwd, path);
  const folder = unlessMissing(() => realpathSync.native(dirname(absolute)));
  return folder === undefined ? absolute : join(folder, basename(absolute));
}

export function reply<Result extends { ok: boolean }>(
  result: Result,
  render: (result: Result, flags: string) => Line[],
  flags: string,
): Reply {
  return { holds: result.ok, json: result, text: () => render(result, flags) };
}

export function parseSteps(flag: string, texts: readonly string[] = []): Step[] {
  return texts.map((text) => {
    try {
      return JSON.parse(text) as Step;
    } catch {
      throw usageError(`${flag} takes JSON, not ${text}`, `For example: ${flag} '{"click": "#add"}'`);
    }
  });
}

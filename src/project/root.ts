import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessMissing } from './files';

export const CONFIG_FILE = 'spx.config.yaml';
export const SPEC_FOLDER = 'spx';
export const RECORD_FILE = 'test-record.yaml';
/** `{index}-{slug}.{type}`, where the index is `20` or `20.54`. */
export const NODE_NAME = /^(\d+(?:\.\d+)*)-.+\.[a-z]+$/s;

/** Only consulted outside git, where nothing firmer says where a project starts. */
const WEAK_MARKERS = ['package.json', 'pyproject.toml', 'tests.json', '.claude/test-state.json'];

/** The nearest folder upwards with an spx config, a spec tree or a git checkout. A worktree is its own root. */
export function findRoot(cwd: string): string {
  const start = realpathSync.native(cwd);
  return (
    findUpwards(start, (folder) => hasAny(folder, [CONFIG_FILE, '.git']) || hasSpecTree(folder)) ??
    findUpwards(start, (folder) => hasAny(folder, WEAK_MARKERS)) ??
    start
  );
}

export function findUpwards(start: string, matches: (folder: string) => boolean): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (matches(folder)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

function hasAny(folder: string, names: string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

function hasSpecTree(folder: string): boolean {
  const tree = join(folder, SPEC_FOLDER);
  return (
    existsSync(tree) && (unlessMissing(() => readdirSync(tree)) ?? []).some((name) => NODE_NAME.test(name))
  );
}

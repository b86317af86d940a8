/** The content id of each file in a folder. They are git's, so committing or cloning changes none of them. */
import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../../project/files';
import { tryGit } from '../../project/git';
import { blobId } from '../../project/hash';
import { Listing } from '../../project/listing';
import { childPath } from '../../project/paths';

/** Ids by path relative to the root. */
export type FileIds = Map<string, string>;

/** Installed or written by tools, wherever they are. */
export const TOOL_FOLDERS = [
  '.git',
  '.spx',
  '.playwright-mcp',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.tox',
  '.venv',
  '__pycache__',
  'node_modules',
];

const SUBMODULE_MODE = '160000';
const LIST_FILES = ['ls-files', '-z', '-v', '--stage', '--modified', '--others', '--exclude-standard'];

/** Adds the files under `folder` that git does not ignore. Outside git, that is all of them. */
export function collectFiles(
  root: string,
  folder: string,
  wanted: (file: string) => boolean,
  ids: FileIds,
): void {
  const cwd = join(root, folder);
  const listing = tryGit(cwd, [...LIST_FILES, ...TOOL_FOLDERS.map((name) => `--exclude=${name}`)]);
  // Git lists nothing in a folder that it ignores as a whole.
  if (!listing) return collectWithoutGit(root, folder, wanted, ids);

  const unsure = new Set<string>();
  for (const line of listing.split('\0').slice(0, -1)) {
    // Either "? PATH", or "TAG MODE ID STAGE\tPATH", where the tag H means that the index is to be trusted.
    const name = line.startsWith('?') ? line.slice(2).replace(/\/$/, '') : line.slice(line.indexOf('\t') + 1);
    const file = childPath(folder, name);
    if (!wanted(file)) continue;
    if (line.startsWith('H') && !line.startsWith(SUBMODULE_MODE, 2))
      ids.set(file, line.slice(9, line.indexOf(' ', 9)));
    else unsure.add(name);
  }

  const edited: string[] = [];
  for (const name of unsure) {
    const file = childPath(folder, name);
    const path = join(cwd, name);
    const stats = unlessMissing(() => lstatSync(path));
    ids.delete(file);
    if (stats?.isFile()) edited.push(name);
    else if (stats?.isSymbolicLink()) ids.set(file, blobId(readlinkSync(path)));
    else if (existsSync(join(path, '.git'))) collectFiles(root, file, wanted, ids);
  }
  hashAsGitWould(cwd, edited).forEach((id, i) => ids.set(childPath(folder, edited[i] as string), id));
}

/** Git does the hashing, since its filters and line-ending rules decide what a commit would store. */
function hashAsGitWould(cwd: string, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const quote = (name: string): string =>
    `"${join(cwd, name).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`;
  const ids = tryGit(cwd, ['hash-object', '--stdin-paths'], names.map(quote).join(''));
  // Git gives up at the first file that has just vanished or cannot be read.
  return ids?.trimEnd().split('\n') ?? names.map((name) => contentId(join(cwd, name)));
}

function contentId(path: string): string {
  try {
    return blobId(readFileSync(path));
  } catch {
    return `unreadable ${unlessMissing(() => lstatSync(path).mtimeMs)}`;
  }
}

/** Where git cannot say, every file is read. */
function collectWithoutGit(
  root: string,
  folder: string,
  wanted: (file: string) => boolean,
  ids: FileIds,
): void {
  for (const file of new Listing(root).filesUnder(folder).filter(wanted)) {
    const path = join(root, file);
    const stats = unlessMissing(() => lstatSync(path));
    if (stats?.isSymbolicLink()) ids.set(file, blobId(readlinkSync(path)));
    else if (stats?.isFile()) ids.set(file, contentId(path));
  }
}

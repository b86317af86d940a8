import { existsSync, readdirSync } from 'node:fs';
import { remember } from './collections';
import { variablesMatching } from './environment';
import { errorCode } from './errors';
import { unlessMissing } from './files';
import { tryGit } from './git';
import { LOCAL_STATE } from './local-state';
import { absolutePath, childPath, compareText, isWithin, lastName, parentPath } from './paths';
import { Stamp, StatCache, statOf } from './stat-cache';

export type Entry = readonly [name: string, type: 'file' | 'folder' | 'link'];

export interface Trail {
  stats: ReadonlyMap<string, Stamp | undefined>;
  variables: string[];
  usedGit: boolean;
  isComplete: boolean;
}

/** Folders that tools fill. Nothing in them is the project's own. */
const TOOL_FOLDER = /^(node_modules|__pycache__|\.git|\.spx|\.venv|\.tox|\.\w+_cache)$/;
const TOOL_FOLDER_MARKS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG']);

/** The project's folders as they were when first asked for. Each is read once, however many callers want it. */
export class Listing {
  readonly root: string;
  readonly #entries = new Map<string, Entry[] | undefined>();
  readonly #stats = new Map<string, Stamp | undefined>();
  readonly #variables = new Set<string>();
  #isTrailComplete = true;
  #projectFiles: string[] | undefined;
  #allFiles: string[] | undefined;
  #cache: StatCache | undefined;

  constructor(root: string) {
    this.root = root;
  }

  get cache(): StatCache {
    return (this.#cache ??= new StatCache(this.root));
  }

  /** The full path of a stored one. */
  absolute(path: string): string {
    return absolutePath(this.root, path);
  }

  /** Follows links. `undefined` where there is nothing to read. */
  stat(path: string): Stamp | undefined {
    return remember(this.#stats, path, () => {
      const stats = statOf(this.absolute(path));
      return stats && new Stamp(stats);
    });
  }

  /** The names of the environment variables that match, as `variablesMatching` gives them. */
  variables(pattern: string): string[] {
    this.#variables.add(pattern);
    return variablesMatching(pattern);
  }

  /** All that was looked at so far. */
  trail(): Trail {
    return {
      stats: this.#stats,
      variables: [...this.#variables],
      usedGit: this.#projectFiles !== undefined,
      isComplete: this.#isTrailComplete,
    };
  }

  /** Whether all of the project that was looked at is still as it was. */
  isUntouched(): boolean {
    return [...this.#stats].every(([path, before]) => {
      const now = statOf(this.absolute(path));
      return isWithin(LOCAL_STATE, path) || (now?.ctimeMs === before?.ctimeMs && now?.ino === before?.ino);
    });
  }

  /** For a caller that looks at the disk by other means. */
  leaveTrail(): void {
    this.#isTrailComplete = false;
  }

  /** A folder's entries, or `undefined` if there is no such folder. */
  entries(folder: string): Entry[] | undefined {
    if (this.#entries.has(folder)) return this.#entries.get(folder);
    const path = this.absolute(folder);
    const entries = this.cache.get(`entries ${folder}`, this.stat(folder), () => readEntries(path));
    this.#entries.set(folder, entries);
    return entries;
  }

  /** Whether a folder that was listed already shows that there is no such path, whatever its letter case. */
  knowsAbsent(path: string): boolean {
    const [folder, name] = [parentPath(path), lastName(path).toLowerCase()];
    if (folder === path || name.startsWith('..') || /\P{ASCII}/u.test(name)) return false;
    const entries = this.#entries.get(folder);
    return entries ? !entries.some(([other]) => other.toLowerCase() === name) : this.knowsAbsent(folder);
  }

  /** Every file below a folder. Symbolic links are listed and not followed, so a loop cannot trap the walk. */
  filesUnder(folder: string): string[] {
    return walk(folder, (inner) => this.entries(inner), []);
  }

  /** Ignored files too. Among those can be a folder that is another user's, such as a database's, so that is no error. */
  allFiles(): string[] {
    const readable = (folder: string): Entry[] | undefined => {
      try {
        return this.entries(folder);
      } catch (error) {
        if (errorCode(error) !== 'EACCES') throw error;
        return undefined;
      }
    };
    return (this.#allFiles ??= walk('.', readable, []));
  }

  /** The files that git tracks or would track. Outside git, all of them. */
  projectFiles(): string[] {
    return (this.#projectFiles ??= (this.#gitFiles() ?? this.filesUnder('.')).sort(compareText));
  }

  #gitFiles(): string[] | undefined {
    const listed = tryGit(this.root, [
      'ls-files',
      '-zt',
      '--cached',
      '--deleted',
      '--others',
      '--exclude-standard',
    ]);
    // Nothing listed means that an enclosing repository ignores this whole project.
    if (!listed) return undefined;
    const files = new Set<string>();
    for (const line of listed.split('\0')) {
      const [tag, file] = [line[0], line.slice(2)];
      // R follows the file's own line when it was deleted. S is outside a sparse checkout.
      if (tag === 'R') files.delete(file);
      else if (file && (tag !== 'S' || existsSync(this.absolute(file)))) files.add(file);
    }
    return [...files].filter((file) => !/(^|\/)(node_modules|site-packages)\//.test(file));
  }
}

function walk(folder: string, entriesOf: (folder: string) => Entry[] | undefined, found: string[]): string[] {
  const entries = entriesOf(folder) ?? [];
  if (entries.some(([name]) => TOOL_FOLDER_MARKS.has(name))) return found;
  for (const [name, type] of entries) {
    if (type !== 'folder') found.push(childPath(folder, name));
    else if (!TOOL_FOLDER.test(name)) walk(childPath(folder, name), entriesOf, found);
  }
  return found;
}

function readEntries(folder: string): Entry[] | undefined {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true }));
  return entries?.map((entry) => [
    entry.name,
    entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'file',
  ]);
}

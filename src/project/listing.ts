import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { unlessMissing } from './files';
import { tryGit } from './git';
import { childPath, compareText } from './paths';

/** Folders that tools fill. Nothing in them is the project's own. */
const TOOL_FOLDER = /^(node_modules|__pycache__|\.git|\.spx|\.venv|\.tox|\.\w+_cache)$/;

/** The project's folders as they were when first asked for. Each is read once, however many callers want it. */
export class Listing {
  readonly root: string;
  readonly #entries = new Map<string, Dirent[] | undefined>();
  #projectFiles: string[] | undefined;

  constructor(root: string) {
    this.root = root;
  }

  /** The full path of a stored one. */
  absolute(path: string): string {
    return isAbsolute(path) ? path : `${this.root}/${path}`;
  }

  /** A folder's entries, or `undefined` if there is no such folder. */
  entries(folder: string): Dirent[] | undefined {
    if (this.#entries.has(folder)) return this.#entries.get(folder);
    const entries = unlessMissing(() => readdirSync(this.absolute(folder), { withFileTypes: true }));
    this.#entries.set(folder, entries);
    return entries;
  }

  /** Every file below a folder. Symbolic links are listed and not followed, so a loop cannot trap the walk. */
  filesUnder(folder: string, found: string[] = []): string[] {
    const entries = this.entries(folder) ?? [];
    if (entries.some((entry) => entry.name === 'pyvenv.cfg')) return found;
    for (const entry of entries) {
      if (!entry.isDirectory()) found.push(childPath(folder, entry.name));
      else if (!TOOL_FOLDER.test(entry.name)) this.filesUnder(childPath(folder, entry.name), found);
    }
    return found;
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

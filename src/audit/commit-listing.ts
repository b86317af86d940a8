/** A folder as a commit has it, so that the code that reads a project on disk can read the base too. */
import { posix } from 'node:path';
import { remember } from '../project/collections';
import { git, tryGit } from '../project/git';
import { uniqueName } from '../project/hash';
import { type Entry, Listing } from '../project/listing';
import { foldersUpwards, isWithin, lastName, parentPath } from '../project/paths';

const LINK_MODE = '120000';

export class CommitListing extends Listing {
  readonly commit: string;
  readonly #blobs = new Map<string, { id: string; isLink: boolean }>();
  readonly #folders = new Map<string, Entry[]>();
  #prefix: string | undefined;

  /** Paths are relative to `root`, which may be any folder of the checkout. */
  constructor(root: string, commit: string) {
    super(root);
    this.commit = commit;
    for (const line of git(root, ['ls-tree', '-rz', commit]).split('\0')) {
      const tab = line.indexOf('\t');
      const [mode, type, id = ''] = line.slice(0, tab).split(' ');
      if (type !== 'blob') continue;
      this.#blobs.set(line.slice(tab + 1), { id, isLink: mode === LINK_MODE });
      this.#enter(line.slice(tab + 1), false);
    }
  }

  override entries(folder: string): Entry[] | undefined {
    return this.#folders.get(folder);
  }

  override projectFiles(): string[] {
    return [...this.#blobs.keys()];
  }

  blobOf(file: string): string | undefined {
    return this.#blobs.get(file)?.id;
  }

  /** A file's text, through any symbolic links that stay inside the repository. */
  read(file: string, commit: string = this.commit): string | undefined {
    if (!this.#mayHave(file)) return undefined;
    this.#prefix ??= git(this.root, ['rev-parse', '--show-prefix']).slice(0, -1);
    const request = `${commit}:${posix.normalize(this.#prefix + file)}\n`;
    const reply = tryGit(this.root, ['cat-file', '--batch=%(objecttype)', '--follow-symlinks'], request);
    return reply?.startsWith('blob\n') ? reply.slice('blob\n'.length, -1) : undefined;
  }

  /** The texts of those of the files that exist, from one start of git. */
  readAll(files: readonly string[]): Map<string, string> {
    const present = files.filter((file) => this.#blobs.has(file));
    if (present.length === 0) return new Map();
    const divider = uniqueName();
    const ids = present.map((file) => `${this.blobOf(file)}\n`).join('');
    const texts = git(this.root, ['cat-file', `--batch=${divider}`], ids).split(`${divider}\n`);
    const textOf = (file: string, i: number): string =>
      (this.#blobs.get(file)?.isLink ? this.read(file) : texts[i + 1]?.slice(0, -1)) ?? '';
    return new Map(present.map((file, i) => [file, textOf(file, i)]));
  }

  /** Spares a start of git for each of the usual names that is not there. */
  #mayHave(file: string): boolean {
    return isWithin('..', file) || foldersUpwards(file).some((path) => this.#blobs.has(path));
  }

  #enter(path: string, isFolder: boolean): void {
    const parent = parentPath(path);
    if (parent !== '.' && !this.#folders.has(parent)) this.#enter(parent, true);
    remember(this.#folders, parent, () => []).push([lastName(path), isFolder ? 'folder' : 'file']);
  }
}

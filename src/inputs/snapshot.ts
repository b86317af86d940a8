/** The present state of inputs. Each is looked at once, however many tests depend on it. */
import { realpathSync } from 'node:fs';
import { remember } from '../project/collections';
import { globMatcher } from '../project/glob';
import type { Listing } from '../project/listing';
import { LOCAL_STATE } from '../project/local-state';
import { childPath, isInside, lastName, parentPath, relativePath } from '../project/paths';
import { findPython } from '../runners/pytest/python';
import { FileDigests, shortDigest, statOf } from './file-digests';
import type { PartDigests } from './functions/part-digests';
import { ABSENT, type Input, type InputKind } from './input';

const RECORD = /(^|\/)test-record\.yaml$/;

const CONFIG_NAMES = {
  'js-config':
    /^(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|[jt]sconfig.*\.json|\.(babel|swc|browserslist|postcss)rc.*|(vite|vitest|jest|babel|postcss)\.(config|workspace)\.\w+|\.env(\..+)?|node_modules|__mocks__)$/,
  'python-config':
    /^(conftest\.py|__init__\.py|\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|(uv|poetry|pdm|Pipfile)\.lock|requirements.*\.txt|\.python-version)$/,
};
export type ConfigKind = keyof typeof CONFIG_NAMES;

/** What a shell keeps for itself. A test that reads the whole environment does not depend on these. */
const SHELL_BOOKKEEPING = /^(_|SHLVL|OLDPWD|PWD)$/;

/** The part of a file's name that an import gives. React Native's platform suffix is left out of it too. */
export function stemOf(name: string): string {
  return name.replace(/(?<=.)(\.(ios|android|native|web)|\.cpython-[\w-]+|\.abi3)?\.[^.]+$/, '');
}

export class Snapshot {
  readonly listing: Listing;
  readonly #files: FileDigests;
  readonly #digests = new Map<InputKind, Map<string, string>>();
  readonly #stems = new Map<string, Map<string, string[]>>();
  readonly #configs = new Map<string, string[]>();
  readonly #declared = new Map<string, string[]>();
  readonly #parts = new Map<string, PartDigests | undefined>();

  constructor(listing: Listing) {
    this.listing = listing;
    this.#files = new FileDigests(listing);
  }

  /** Loads the libraries and parses the files that these inputs need, so that all else can be synchronous. */
  async prepare(inputs: Iterable<Input>): Promise<void> {
    for (const [kind, subject, , part] of inputs) {
      if (kind === 'declared' && !this.#declared.has(subject)) {
        this.#declared.set(subject, await this.#matching(JSON.parse(subject) as string[]));
      } else if (part && !this.#parts.has(subject) && part.file !== this.digest('file', subject)) {
        const { partDigests } = await import('./functions/part-digests');
        this.#parts.set(subject, await partDigests(this.listing, subject, this.digest('file', subject)));
      }
    }
  }

  input(kind: InputKind, subject: string): Input {
    return [kind, subject, this.digest(kind, subject)];
  }

  /** What an input's digest would be now. */
  current([kind, subject, digest, part]: Input): string {
    if (!part) return this.digest(kind, subject);
    const file = this.digest('file', subject);
    return file === part.file ? digest : (this.#parts.get(subject)?.[part.id] ?? file);
  }

  digest(kind: InputKind, subject: string): string {
    const known = remember(this.#digests, kind, () => new Map<string, string>());
    return remember(known, subject, () => this.#compute(kind, subject));
  }

  /** The paths whose change time would show that an input changed. */
  sources(kind: InputKind, subject: string): string[] {
    switch (kind) {
      case 'stem':
        return this.#withStem(subject).map((name) => childPath(parentPath(subject), name));
      case 'js-config':
      case 'python-config':
        return this.configFiles(kind, subject);
      case 'subtree':
        return [subject, ...this.listing.filesUnder(subject)];
      case 'names': {
        const pattern = new RegExp(subject);
        return this.listing.projectFiles().filter((file) => pattern.test(file));
      }
      case 'declared':
        return this.#declared.get(subject) ?? [];
      case 'env':
      case 'env-prefix':
      case 'path':
      case 'python':
        return [];
      default:
        return [subject];
    }
  }

  /** The config files in a folder and above it. */
  configFiles(kind: ConfigKind, folder: string): string[] {
    return remember(this.#configs, `${kind} ${folder}`, () => {
      const above = folder === '.' || folder === '/' ? [] : this.configFiles(kind, parentPath(folder));
      const own = (this.listing.entries(folder) ?? []).filter((entry) => CONFIG_NAMES[kind].test(entry.name));
      return own.length === 0
        ? above
        : [...above, ...own.map((entry) => childPath(folder, entry.name)).sort()];
    });
  }

  save(): void {
    this.#files.save();
  }

  #compute(kind: InputKind, subject: string): string {
    const withContent = (files: string[]): string[] =>
      files.map((file) => `${file} ${this.digest('file', file)}`);
    switch (kind) {
      case 'file':
      case 'code':
        return this.#files.of(subject);
      case 'path':
        return this.#whereItLeads(subject);
      case 'folder':
      case 'folder-of-sources': {
        const entries = this.listing.entries(subject);
        const names = entries?.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
        const counts = (name: string): boolean =>
          name !== `${LOCAL_STATE}/` && (kind === 'folder' || !RECORD.test(name));
        return names ? digestOfList(names.filter(counts)) : ABSENT;
      }
      case 'subtree':
        return digestOfList([...withContent(this.sources(kind, subject)), ...this.#foldersUnder(subject)]);
      case 'declared':
        return digestOfList(withContent(this.sources(kind, subject)));
      case 'stem':
        return this.#describeStem(subject);
      case 'js-config':
      case 'python-config': {
        const files = this.configFiles(kind, subject);
        const above = subject === '.' || subject === '/' ? undefined : parentPath(subject);
        return above && files === this.configFiles(kind, above)
          ? this.digest(kind, above)
          : digestOfList(files);
      }
      case 'names':
        return digestOfList(this.sources(kind, subject));
      case 'python':
        return this.#stored(findPython(this.listing.root, this.listing.absolute(subject)) ?? ABSENT);
      case 'env':
        return process.env[subject] === undefined ? ABSENT : shortDigest(this.#assignment(subject));
      case 'env-prefix': {
        const names = Object.keys(process.env).filter(
          (name) => name.startsWith(subject) && !SHELL_BOOKKEEPING.test(name),
        );
        return digestOfList(names.map((name) => this.#assignment(name)));
      }
    }
  }

  /** Without the root's own path, so that a value means the same in another checkout. */
  #assignment(name: string): string {
    return `${name}=${process.env[name]?.replaceAll(this.listing.root, '\0root')}`;
  }

  #whereItLeads(path: string): string {
    const stats = statOf(this.listing.absolute(path));
    if (!stats) return ABSENT;
    const type = stats.isDirectory() ? 'folder' : stats.mode & 0o100 ? 'program' : 'file';
    const real = this.#stored(realpathSync.native(this.listing.absolute(path)));
    return real === path ? type : `${type} ${real}`;
  }

  #stored(path: string): string {
    return path.startsWith('/') && isInside(this.listing.root, path)
      ? relativePath(this.listing.root, path)
      : path;
  }

  #withStem(path: string): string[] {
    const folder = parentPath(path);
    const byStem = remember(this.#stems, folder, () => {
      const names = new Map<string, string[]>();
      for (const { name } of this.listing.entries(folder) ?? []) {
        if (/\.(md|orig|bak|map)$/.test(name)) continue;
        for (const stem of new Set([name, stemOf(name)])) remember(names, stem, () => []).push(name);
      }
      return names;
    });
    return byStem.get(lastName(path)) ?? [];
  }

  #describeStem(path: string): string {
    const folder = parentPath(path);
    const describe = (name: string): string => {
      const isLink = this.listing
        .entries(folder)
        ?.some((entry) => entry.name === name && entry.isSymbolicLink());
      return isLink ? `${name} (${this.#whereItLeads(childPath(folder, name))})` : name;
    };
    return this.#withStem(path).map(describe).sort().join(', ') || ABSENT;
  }

  #foldersUnder(folder: string): string[] {
    const inner = (this.listing.entries(folder) ?? []).filter(
      (entry) => entry.isDirectory() && !/^(\.git|\.spx|node_modules)$/.test(entry.name),
    );
    return inner
      .map((entry) => childPath(folder, entry.name))
      .flatMap((path) => [path, ...this.#foldersUnder(path)]);
  }

  /** Walks the disk and not git's list, because a declared input may well be a build product. */
  async #matching(globs: string[]): Promise<string[]> {
    const matches = await globMatcher(globs);
    const fixedStart = (glob: string): string =>
      /\/./.test(glob) ? glob.replace(/^\.?\//, '').replace(/\/?[^/]*[*?[{(!].*|\/$/, '') || '.' : '.';
    const candidates = [...new Set(globs.map(fixedStart))].flatMap((start) => [
      start,
      ...this.listing.filesUnder(start),
    ]);
    return [...new Set(candidates)].filter((file) => matches(file) && !RECORD.test(file));
  }
}

function digestOfList(items: string[]): string {
  return shortDigest(items.toSorted().join('\0'));
}

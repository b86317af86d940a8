/** The present state of inputs. Each is looked at once, however many tests depend on it. */
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../project/collections';
import { globMatcher } from '../project/glob';
import type { Listing } from '../project/listing';
import { LOCAL_STATE } from '../project/local-state';
import { childPath, isInside, lastName, parentPath, relativePath } from '../project/paths';
import { findUpwards, RECORD_FILE } from '../project/root';
import { brokenManifests } from '../runners/jest/manifests';
import { loadEffectsDigest } from '../runners/pytest/load-effects';
import { findPython } from '../runners/pytest/python';
import { buildSources } from './build-sources';
import { fileDigest, shortDigest } from './digest';
import type { PartDigests } from './functions/part-digests';
import { ABSENT, type Input, type InputKind, moduleOf } from './input';

const MARKS = { file: '', folder: '/', link: '@' };

const CONFIG_NAMES = {
  'js-config':
    /^(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|[jt]sconfig.*\.json|\.(babel|swc|browserslist|postcss)rc.*|(vite|vitest|jest|babel|postcss)\.(config|workspace|projects)\.\w+|\.env(\.(?!example|sample|template).+)?|node_modules|__mocks__)$/,
  'python-config':
    /^(conftest\.py|__init__\.py|\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|(uv|poetry|pdm|Pipfile)\.lock|requirements.*\.txt|\.python-version)$/,
};
export type ConfigKind = keyof typeof CONFIG_NAMES;

/** The part of a file's name that an import gives. React Native's platform suffix is left out of it too. */
export function stemOf(name: string): string {
  return name.replace(/(?<=.)(\.(ios|android|native|web)|\.cpython-[\w-]+|\.abi3)?\.[^.]+$/, '');
}

export class Snapshot {
  readonly listing: Listing;
  readonly #digests: Partial<Record<InputKind, Map<string, string>>> = {};
  readonly #stems = new Map<string, Map<string, string[]>>();
  readonly #configs = new Map<string, string[]>();
  readonly #declared = new Map<string, string[]>();
  readonly #parts = new Map<string, PartDigests | undefined>();

  constructor(listing: Listing) {
    this.listing = listing;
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
    const known = (this.#digests[kind] ??= new Map<string, string>());
    let digest = known.get(subject);
    if (digest === undefined) known.set(subject, (digest = this.#compute(kind, subject)));
    return digest;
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
        return this.#everythingFrom(subject, new Set());
      case 'names': {
        // Not the ignored ones, which tests write to.
        const pattern = new RegExp(subject);
        return this.listing.projectFiles().filter((file) => pattern.test(file));
      }
      case 'declared':
        return this.#declared.get(subject) ?? [];
      case 'load-effects':
        return [moduleOf(subject)];
      case 'env':
      case 'env-prefix':
      case 'path':
      case 'python':
      case 'sources':
      case 'broken-manifests':
        return [];
      default:
        return [subject];
    }
  }

  /** The config files in a folder and above it. */
  configFiles(kind: ConfigKind, folder: string): string[] {
    return remember(this.#configs, `${kind} ${folder}`, () => {
      const parent = this.#above(folder);
      const above = parent === undefined ? [] : this.configFiles(kind, parent);
      const own = (this.listing.entries(folder) ?? []).filter(([name]) => CONFIG_NAMES[kind].test(name));
      return own.length === 0 ? above : [...above, ...own.map(([name]) => childPath(folder, name)).sort()];
    });
  }

  /** The next folder up. A project in a subfolder of a checkout also has the config at the checkout's top. */
  #above(folder: string): string | undefined {
    if (!/^(\.|\.\.(\/\.\.)*)$/.test(folder)) return folder === '/' ? undefined : parentPath(folder);
    const here = resolve(this.listing.root, folder);
    const top = findUpwards(here, (above) => existsSync(`${above}/.git`));
    return top === undefined || top === here ? undefined : childPath(folder, '..');
  }

  #compute(kind: InputKind, subject: string): string {
    const withContent = (files: string[]): string[] =>
      files.map((file) => `${file} ${this.digest('file', file)}`);
    switch (kind) {
      case 'file':
      case 'code':
        return fileDigest(this.listing, subject);
      case 'path':
        return this.#whereItLeads(subject);
      case 'mode':
        return this.listing.stat(subject)?.mode.toString(8) ?? ABSENT;
      case 'time':
        return this.listing.stat(subject)?.mtimeMs.toString() ?? ABSENT;
      case 'folder':
      case 'folder-of-sources': {
        const entries = this.listing.entries(subject);
        const names = entries?.map(([name, type]) => name + MARKS[type]);
        const counts = (name: string): boolean =>
          name !== `${LOCAL_STATE}/` && (kind === 'folder' || name !== RECORD_FILE);
        return names ? digestOfList(names.filter(counts)) : ABSENT;
      }
      case 'subtree':
      case 'declared':
        return digestOfList(withContent(this.sources(kind, subject)));
      case 'broken-manifests':
        return digestOfList(brokenManifests(this.listing));
      case 'sources':
        return digestOfList(withContent(buildSources(this.listing, subject)));
      case 'stem':
        return this.#describeStem(subject);
      case 'js-config':
      case 'python-config': {
        const hasOwn = this.listing.entries(subject)?.some(([name]) => CONFIG_NAMES[kind].test(name));
        const isTop = subject === '.' || subject === '/';
        return hasOwn || isTop
          ? digestOfList(this.configFiles(kind, subject))
          : this.digest(kind, parentPath(subject));
      }
      case 'names': {
        const pattern = new RegExp(subject);
        return digestOfList(this.listing.allFiles().filter((file) => pattern.test(file)));
      }
      case 'load-effects':
        return loadEffectsDigest(this.listing, subject);
      case 'python':
        this.listing.leaveTrail();
        return this.#stored(findPython(this.listing.root, this.listing.absolute(subject)) ?? ABSENT);
      case 'env':
      case 'env-prefix': {
        const names = this.listing.variables(kind === 'env' ? subject : `${subject}*`);
        return names.length > 0 ? digestOfList(names.map((name) => this.#assignment(name))) : ABSENT;
      }
    }
  }

  /** Without the root's own path, so that a value means the same in another checkout. */
  #assignment(name: string): string {
    return `${name}=${process.env[name]?.replaceAll(this.listing.root, '\0root')}`;
  }

  #whereItLeads(path: string): string {
    const stats = this.listing.knowsAbsent(path) ? undefined : this.listing.stat(path);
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
      for (const [name] of this.listing.entries(folder) ?? []) {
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
      const isLink = this.listing.entries(folder)?.some(([other, type]) => other === name && type === 'link');
      return isLink ? `${name} (${this.#whereItLeads(childPath(folder, name))})` : name;
    };
    return this.#withStem(path).map(describe).sort().join(', ') || ABSENT;
  }

  /** A path and all below it, as a recursive copy would see it: through links, and into `node_modules`. */
  #everythingFrom(path: string, entered: Set<number>): string[] {
    const stats = this.listing.stat(path);
    if (!stats?.isDirectory() || entered.has(stats.ino) || /^\.(git|spx)$/.test(lastName(path)))
      return [path];
    entered.add(stats.ino);
    const inner = (this.listing.entries(path) ?? []).map(([name]) => childPath(path, name));
    return [path, ...inner.flatMap((child) => this.#everythingFrom(child, entered))];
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
    return [...new Set(candidates)].filter((file) => matches(file) && lastName(file) !== RECORD_FILE);
  }
}

function digestOfList(items: string[]): string {
  return shortDigest(items.toSorted().join('\0'));
}

/**
 * What decides which file an import finds. Resolvers run in native code or from caches, where no recorder sees
 * them, so these inputs are worked out from the modules that did load.
 */
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { remember } from '../project/collections';
import { withoutBom } from '../project/files';
import { childPath, foldersUpwards, lastName, parentPath } from '../project/paths';
import { ABSENT, type InputKind } from './input';
import { type ModuleText, scanModule } from './module-text';
import { type Snapshot, stemOf } from './snapshot';

export type Wanted = readonly [kind: InputKind, subject: string];

/** For a test whose import failed, or may have: any new module could change that. */
export const MODULE_NAMES: Wanted = ['names', String.raw`\.([cm]?[jt]sx?|json|node|vue|svelte)$`];

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte)$/;

/** Where package managers note what they installed, which lags behind the lockfile until the next install. */
const INSTALL_STATE = ['.package-lock.json', '.pnpm/lock.yaml', '.yarn-state.yml', '.yarn-integrity'];

export interface Resolution extends Partial<Pick<ModuleText, 'bundler' | 'statParts'>> {
  wanted: Wanted[];
  /** It has an import whose target cannot be told from its text. */
  hasOpenImport: boolean;
}

export class Resolver {
  readonly #snapshot: Snapshot;
  readonly #modules = new Map<string, Resolution>();
  readonly #configs = new Map<string, Wanted[]>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  /** `path` is a stored path. */
  ofModule(path: string): Resolution {
    return remember(this.#modules, path, () => {
      const packageFolder = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0];
      if (packageFolder) {
        const wanted: Wanted[] = [
          ['file', `${packageFolder}/package.json`],
          ['folder', `${packageFolder}/node_modules`],
        ];
        return { wanted, hasOpenImport: false };
      }
      const folder = parentPath(path);
      const wanted: Wanted[] = [
        ['stem', childPath(folder, stemOf(lastName(path)))],
        ...this.ofFolder(folder),
      ];
      // `./lib` finds `lib.ts` before `lib/index.ts`.
      if (stemOf(lastName(path)) === 'index' && folder !== '.') wanted.push(['stem', folder]);
      const { imports, hasComputedImport, bundler, statParts } = scanModule(
        SOURCE.test(path) ? this.#textOf(path) : '',
      );
      let hasOpenImport = hasComputedImport;
      for (const { specifier, isCall } of imports) {
        const targets = this.#ofSpecifier(specifier, folder);
        wanted.push(...(targets ?? []));
        hasOpenImport ||= !targets && isCall;
      }
      return { wanted, hasOpenImport, bundler, statParts };
    });
  }

  /** The JavaScript config that applies in a folder. */
  ofFolder(folder: string): Wanted[] {
    const files = this.#snapshot.configFiles('js-config', folder);
    return [['js-config', folder], ...files.flatMap((file) => this.#ofConfig(file))];
  }

  /** `undefined` for a name that is no installed package, such as an alias. */
  #ofSpecifier(specifier: string, folder: string): Wanted[] | undefined {
    if (isBuiltin(specifier) || specifier.startsWith('node:')) return [];
    if (/^\.\.?(\/|$)/.test(specifier)) {
      const target = posix.join(folder, specifier).replace(/\/$/, '');
      // TypeScript writes `./a.js` for `a.ts`.
      const stems = new Set([target, target.replace(/\.[cm]?[jt]sx?$/, '')]);
      const inFolder: Wanted[] = [
        ['stem', childPath(target, 'index')],
        ['file', childPath(target, 'package.json')],
      ];
      const index = this.#snapshot.listing.entries(target) ? inFolder : [];
      // Through a link, the same names can lead to other files.
      const way = parentPath(target);
      const link: Wanted[] = this.#snapshot.digest('path', way).includes(' ') ? [['path', way]] : [];
      return [...[...stems].map((stem): Wanted => ['stem', stem]), ...index, ...link];
    }
    const name = /^(@[\w.-]+\/)?[\w.-]+/.exec(specifier)?.[0];
    const found = name && this.#findPackage(name, folder);
    return found ? found.map((path): Wanted => ['path', path]) : undefined;
  }

  /** Each place that Node would try for a package, ending with the one that has it. */
  #findPackage(name: string, folder: string): string[] | undefined {
    const aboveRoot = this.#snapshot.listing.root
      .split('/')
      .slice(1)
      .map((_, depth) => '../'.repeat(depth + 1).slice(0, -1));
    const places = [...foldersUpwards(folder), ...aboveRoot].map((above) => childPath(above, 'node_modules'));
    const tried = places.filter((place) => this.#exists(place)).map((place) => `${place}/${name}`);
    const found = tried.findIndex((path) => this.#exists(path));
    return found === -1 ? undefined : tried.slice(0, found + 1);
  }

  #ofConfig(file: string): Wanted[] {
    const known = this.#configs.get(file);
    if (known) return known;
    const name = lastName(file);
    if (name === 'node_modules') return INSTALL_STATE.map((state) => ['file', `${file}/${state}`]);
    // A mock that is used loads as a module, so only the names count here.
    if (name === '__mocks__') return this.#namesBelow(file);
    const wanted: Wanted[] = [['file', file]];
    // Set first, so that configs that refer to each other end the search.
    this.#configs.set(file, wanted);
    if (name.startsWith('.env')) {
      // vite fills these in from its own copy of the environment.
      for (const [, variable = ''] of this.#textOf(file).matchAll(/\$\{?(\w+)/g))
        wanted.push(['env', variable]);
    } else if (file.endsWith('.json') && !/^(package|npm-|\.)/.test(name)) {
      wanted.push(...this.#ofTypeScriptConfig(file));
    }
    return wanted;
  }

  #namesBelow(folder: string): Wanted[] {
    const inner = (this.#snapshot.listing.entries(folder) ?? []).filter(([, type]) => type === 'folder');
    return [['folder', folder], ...inner.flatMap(([name]) => this.#namesBelow(childPath(folder, name)))];
  }

  #textOf(file: string): string {
    const { listing } = this.#snapshot;
    return listing.stat(file)?.isFile() ? withoutBom(readFileSync(listing.absolute(file), 'utf8')) : '';
  }

  #ofTypeScriptConfig(file: string): Wanted[] {
    const config = (parseJsonc(this.#textOf(file), [], { allowTrailingComma: true }) ??
      {}) as TypeScriptConfig;
    const folder = parentPath(file);
    const linked = [
      config.extends ?? [],
      [config.references ?? []].flat().map((reference) => reference?.path),
    ].flat();
    const others = linked.flatMap((link) => {
      if (typeof link !== 'string') return [];
      const base = link.startsWith('.')
        ? posix.join(folder, link)
        : (this.#findPackage(link, folder)?.at(-1) ?? this.#findPackage(`${link}.json`, folder)?.at(-1));
      return base
        ? [base, `${base}.json`, `${base}/tsconfig.json`].filter((path) => path.endsWith('.json'))
        : [];
    });
    const wanted = others.flatMap((other) => this.#ofConfig(other));
    const { baseUrl, paths } = config.compilerOptions ?? {};
    // Where an alias has several targets, a new file in an earlier one takes over.
    if (Object.values(paths ?? {}).some((targets) => Array.isArray(targets) && targets.length > 1))
      wanted.push(MODULE_NAMES);
    // A new file there would hide the package of the same name.
    if (typeof baseUrl === 'string') {
      const base = posix.join(folder, baseUrl).replace(/\/$/, '');
      const packages = this.#snapshot.listing.entries(childPath(folder, 'node_modules')) ?? [];
      const shadows = packages.filter(([name]) => !name.startsWith('.'));
      wanted.push(...shadows.map(([name]): Wanted => ['stem', childPath(base, name)]));
    }
    return wanted;
  }

  #exists(path: string): boolean {
    return this.#snapshot.digest('path', path) !== ABSENT;
  }
}

interface TypeScriptConfig {
  extends?: unknown;
  references?: ({ path?: unknown } | null)[];
  compilerOptions?: { baseUrl?: unknown; paths?: object | null } | null;
}

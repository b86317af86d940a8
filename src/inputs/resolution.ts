/**
 * What decides which file an import finds. Resolvers run in native code or from caches, where no recorder sees
 * them, so these inputs are worked out from the modules that did load.
 */
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { remember } from '../project/collections';
import { withoutBom } from '../project/files';
import { childPath, foldersUpwards, lastName, parentPath } from '../project/paths';
import { ABSENT, type InputKind } from './input';
import { parseLeniently, readTypeScriptConfig, textsIn } from './json-configs';
import { type ModuleText, scanModule } from './module-text';
import { type Snapshot, stemOf } from './snapshot';

export type Wanted = readonly [kind: InputKind, subject: string];

/** For a test whose import failed, or may have: any new module could change that. */
export const MODULE_NAMES: Wanted = ['names', String.raw`\.([cm]?[jt]sx?|json|node|vue|svelte)$`];

const PACKAGE_NAME = /^(@[\w.-]+\/)?[\w.-]+/;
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
  readonly #folders = new Map<string, Wanted[]>();
  readonly #entries = new Map<string, Wanted[]>();
  /** The folders in which a TypeScript config has bare names looked for. A new file there hides a package. */
  readonly #searched = new Set<string>();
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
    return remember(this.#folders, folder, () => {
      const files = this.#snapshot.configFiles('js-config', folder);
      return [['js-config', folder], ...files.flatMap((file) => this.#ofConfig(file))];
    });
  }

  /** A loader fills in `$NAME` from its own copy of the environment. */
  ofEnvFile(file: string): Wanted[] {
    const names = [...this.#textOf(file).matchAll(/\$\{?(\w+)/g)];
    return [['file', file], ...names.map(([, name = '']): Wanted => ['env', name])];
  }

  /** `undefined` for a name that is no installed package, such as an alias. */
  #ofSpecifier(specifier: string, folder: string): Wanted[] | undefined {
    if (isBuiltin(specifier) || specifier.startsWith('node:')) return [];
    if (/^\.\.?(\/|$)/.test(specifier)) return this.#ofPath(posix.join(folder, specifier));
    const name = PACKAGE_NAME.exec(specifier)?.[0];
    const tried = name && this.#findPackage(name, folder);
    if (!name || !tried) return undefined;
    const entries = this.#entriesOf(tried.at(-1) ?? '', specifier.slice(name.length));
    const shadows = [...this.#searched].flatMap((base) => this.#ofPath(posix.join(base, specifier)));
    return [...tried.map((path): Wanted => ['path', path]), ...entries, ...shadows];
  }

  #ofPath(path: string): Wanted[] {
    const target = path.replace(/\/$/, '');
    // TypeScript writes `./a.js` for `a.ts`.
    const wanted = [target, target.replace(/\.[cm]?[jt]sx?$/, '')].map((stem): Wanted => ['stem', stem]);
    if (this.#snapshot.listing.entries(target))
      wanted.push(['stem', childPath(target, 'index')], ['file', childPath(target, 'package.json')]);
    // Through a link, the same names can lead to other files.
    if (this.#snapshot.digest('path', parentPath(target)).includes(' '))
      wanted.push(['path', parentPath(target)]);
    return wanted;
  }

  /** What a package offers has to exist even where it is mocked. Only one of the workspace is likely to lose it. */
  #entriesOf(installed: string, subpath: string): Wanted[] {
    const manifest = `${installed}/package.json`;
    if (!/^folder (?!.*node_modules\/)/.test(this.#snapshot.digest('path', installed)))
      return [['file', manifest]];
    return remember(this.#entries, installed + subpath, () => {
      const { main, module, exports } = parseLeniently(this.#textOf(manifest));
      const targets = [subpath, ...textsIn([main, module, exports])].filter(
        (target) => target && !target.includes('*'),
      );
      return [
        ['file', manifest],
        ...targets.flatMap((target) => this.#ofPath(posix.join(installed, target))),
      ];
    });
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
    if (name.startsWith('.env')) return this.ofEnvFile(file);
    // A mock that is used loads as a module, so only the names count here.
    if (name === '__mocks__') return this.#namesBelow(file);
    const wanted: Wanted[] = [['file', file]];
    // Set first, so that configs that refer to each other end the search.
    this.#configs.set(file, wanted);
    if (file.endsWith('.json') && !/^(package|npm-|\.)/.test(name))
      wanted.push(...this.#ofTypeScriptConfig(file));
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
    const folder = parentPath(file);
    const { linked, searched, hasFallbacks } = readTypeScriptConfig(this.#textOf(file));
    const wanted = linked.flatMap((link) => this.#ofLinkedConfig(link, folder));
    if (hasFallbacks) wanted.push(MODULE_NAMES);
    for (const base of searched) this.#searched.add(posix.join(folder, base));
    return wanted;
  }

  #ofLinkedConfig(link: string, folder: string): Wanted[] {
    const ofForms = (path: string): Wanted[] =>
      [path, `${path}.json`, `${path}/tsconfig.json`].flatMap((form) =>
        form.endsWith('.json') ? this.#ofConfig(form) : [],
      );
    if (link.startsWith('.')) return ofForms(posix.join(folder, link));
    const name = PACKAGE_NAME.exec(link)?.[0] ?? link;
    const installed = this.#findPackage(name, folder)?.at(-1);
    if (installed === undefined) return [];
    const manifest = `${installed}/package.json`;
    const { exports, tsconfig } = parseLeniently(this.#textOf(manifest));
    const subpath = link.slice(name.length + 1);
    const offered = textsIn([exports, tsconfig]).map((target) =>
      target.replace('*', subpath.replace(/\.json$/, '')),
    );
    return [
      ['file', manifest],
      ...[subpath, ...offered].flatMap((target) => ofForms(posix.join(installed, target))),
    ];
  }

  #exists(path: string): boolean {
    return this.#snapshot.digest('path', path) !== ABSENT;
  }
}

/** Watches every function of `fs`. One that is not in the table below makes the test unobservable. */
import fs from 'node:fs';
import { dirname } from 'node:path';
import { type Caller, findCaller, runnerPackageOf } from './callers';
import type { Access } from './events';
import { before, intercept, type Log } from './log';
import { inodeOf, noteAccess, noteAppending, noteMade, noteModule, noteReplacing, pathOf } from './paths';

/** What a call does to each of its leading arguments. `create-new` goes another way if something is there. */
type Effect = Access | 'replace' | 'create' | 'create-new' | 'append' | 'open' | 'none';

const EFFECTS: Record<string, Effect[]> = {
  readFile: ['read'],
  createReadStream: ['read'],
  openAsBlob: ['read'],
  stat: ['stat'],
  lstat: ['stat'],
  exists: ['probe'],
  access: ['probe'],
  realpath: ['probe'],
  readlink: ['probe'],
  readdir: ['list'],
  opendir: ['list'],
  open: ['open'],
  writeFile: ['open'],
  createWriteStream: ['open'],
  appendFile: ['append'],
  copyFile: ['read', 'replace'],
  link: ['read', 'create-new'],
  symlink: ['none', 'create-new'],
  cp: ['walk', 'create'],
  rename: ['walk', 'replace'],
  mkdir: ['create'],
  mkdtemp: ['none'],
  rm: ['probe'],
  rmdir: ['list'],
  unlink: ['probe'],
  truncate: ['read'],
  chmod: ['probe'],
  lchmod: ['probe'],
  chown: ['probe'],
  lchown: ['probe'],
  utimes: ['probe'],
  lutimes: ['probe'],
  unwatchFile: ['none'],
};

/** Node's own recursive walks. The call that began them was recorded whole. */
const INNER_WALK = /^node:internal\/fs\/(rimraf|cp\/)/;

const LIBRARY_MODULE = /\/node_modules\/[^./][^/]*\/.*\.m?js$/;

export function watchFileSystem(log: Log): void {
  for (const api of [fs.realpath, fs.realpathSync])
    before(log, api, 'native', (args) => noteCall(log, 'realpath', args));
  for (const api of [fs, fs.promises]) {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(api))) {
      // Getters load streams lazily, and `opendir` is one on some versions.
      if (!/^[a-z]/.test(key) || (typeof value !== 'function' && !key.startsWith('opendir'))) continue;
      const name = key.replace(/Sync$/, '');
      if (name === 'mkdtemp') watchTemporaryFolders(log, api, key);
      else watchFunction(log, api, key, name);
    }
  }
  before(log, process, 'loadEnvFile', ([path = '.env']) => noteCall(log, 'readFile', [path]));
  before(log, process, 'chdir', (args) => noteCall(log, 'access', args));
}

const streamsToOpen = new Set<string | undefined>();
let depth = 0;

function watchFunction(log: Log, api: object, key: string, name: string): void {
  intercept(api, key, (proceed, args) => {
    if (depth === 0 && typeof args[0] !== 'number') log.observe(() => noteCall(log, name, args));
    // These call other functions of `fs` on the same path, and never a callback of the test's before they return.
    if (!/^(readFile|writeFile|appendFile|rm)$/.test(name)) return proceed(args);
    depth++;
    try {
      return proceed(args);
    } finally {
      depth--;
    }
  });
}

function noteCall(log: Log, name: string, args: unknown[]): void {
  // Module loaders make hundreds of these two calls per process, and a look at the stack is slow.
  if (name === 'realpath' && hasLoadersCache(args[1])) return;
  const first = pathOf(args[0]);
  const isLibraryRead = name === 'readFile' && first !== undefined && LIBRARY_MODULE.test(first);
  if (isLibraryRead && (typeof args[0] === 'object' || runnerPackageOf(first))) return noteModule(log, first);
  const effects = EFFECTS[name];
  if (first === undefined && (effects || !Array.isArray(args[0]))) return;
  const caller = findCaller(log);
  // A stream opens its file later, when the stack no longer shows who asked for it.
  if (name === 'createReadStream') streamsToOpen.add(first);
  if (caller.top === 'node:internal/fs/streams' && streamsToOpen.delete(first)) return;
  if (INNER_WALK.test(caller.top) || isJestCrawl(log, name, caller) || isVitestSearch(name, args, caller))
    return;
  if (first !== undefined && caller.top.startsWith('node:internal/modules/')) {
    if (name === 'readFile' || name === 'open') noteModule(log, first);
  } else if (effects) {
    effects.forEach((effect, position) => {
      const path = pathOf(args[position]);
      if (path !== undefined) noteEffect(log, refine(effect, name, args, caller), path, caller);
    });
  } else if (!caller.isRunner) {
    log.add(['unobservable', `it calls fs.${name}`], log.scopeFor(caller.file));
  }
}

function hasLoadersCache(options: unknown): boolean {
  return Object.getOwnPropertySymbols(options ?? {}).some((key) => key.description === 'realpathCacheKey');
}

/** jest lists and reads the whole project to build its map of modules. */
function isJestCrawl(log: Log, name: string, { file, isRunner }: Caller): boolean {
  if (log.settings.runner !== 'jest' || !isRunner) return false;
  return name === 'readdir' || /\/(jest-haste-map|fdir)\//.test(file ?? '');
}

/** vitest 3 lists its root to find a workspace file, which is an input by its name. */
function isVitestSearch(name: string, args: unknown[], { file }: Caller): boolean {
  return (
    name === 'readdir' &&
    args.length === 1 &&
    /\/node_modules\/vitest\/dist\/chunks\/cli-api/.test(file ?? '')
  );
}

interface CallOptions {
  recursive?: boolean;
  force?: boolean;
  flag?: string | number;
  flags?: string | number;
}

type SettledEffect = Exclude<Effect, 'open'> | 'clear';

/** Settles the effects that depend on a call's options. */
function refine(effect: Effect, name: string, [, second, third]: unknown[], caller: Caller): SettledEffect {
  const options = ((name === 'writeFile' ? third : second) ?? {}) as CallOptions;
  if (effect === 'list' && options.recursive) return name === 'rmdir' ? 'probe' : 'walk';
  if (effect === 'replace' && Number(third) & fs.constants.COPYFILE_EXCL) return 'create-new';
  if (name === 'rm' && options.force) return 'clear';
  if (name === 'mkdir' && !options.recursive) return 'create-new';
  if (caller.isRunner && effect === 'stat') return 'probe';
  if (effect !== 'open') return effect;
  const flags = name === 'open' ? second : (options.flag ?? options.flags ?? 'w');
  if (typeof flags !== 'string' || /^r|^a.*\+/.test(flags)) return 'read';
  return flags.includes('x') ? 'create-new' : flags.startsWith('a') ? 'append' : 'replace';
}

function noteEffect(log: Log, effect: SettledEffect, path: string, caller: Caller): void {
  const scope = log.scopeFor(caller.file);
  if (effect === 'none') return;
  if (
    effect === 'read' ||
    effect === 'stat' ||
    effect === 'probe' ||
    effect === 'list' ||
    effect === 'walk'
  ) {
    return noteAccess(log, effect, path, caller);
  }
  // Whatever was there is gone for certain, so nothing found there afterwards came from outside.
  if (effect === 'clear') return noteMade(log, 'cleared', path, scope);
  if (effect === 'create-new') noteAccess(log, 'probe', path, caller);
  if (effect !== 'create' && !caller.isRunner) noteAccess(log, 'probe', dirname(path), caller);
  if (effect === 'append') return noteAppending(scope, path);
  if (inodeOf(path) === 0) noteMade(log, 'made', path, scope);
  if (effect === 'replace') noteReplacing(scope, path);
}

function watchTemporaryFolders(log: Log, api: object, key: string): void {
  intercept(api, key, (proceed, args) => {
    const scope = log.observe(() => {
      const [caller, prefix] = [
        findCaller(log),
        pathOf(typeof args[0] === 'string' ? `${args[0]}-` : args[0]),
      ];
      if (prefix !== undefined && !caller.isRunner) noteAccess(log, 'probe', dirname(prefix), caller);
      return log.scopeFor(caller.file);
    });
    const note = <T>(folder: T): T => {
      const path = pathOf(folder);
      if (path !== undefined) log.observe(() => noteMade(log, 'made-temporary', path, scope ?? log.base));
      return folder;
    };
    const callback = args.at(-1);
    if (typeof callback === 'function') {
      return proceed([
        ...args.slice(0, -1),
        (error: unknown, folder: unknown) => callback(error, note(folder)),
      ]);
    }
    const result = proceed(args);
    return result instanceof Promise ? result.then(note) : note(result);
  });
}

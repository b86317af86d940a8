import Module from 'node:module';
import os from 'node:os';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { findCaller, runnerPackageOf } from './callers';
import { watchChildren } from './children';
import { keepEnvironmentCloneable, watchEnvironment } from './environment';
import type { Settings } from './events';
import { watchFileSystem } from './file-system';
import { before, intercept, Log } from './log';
import { watchOutside } from './outside';
import { isFile, noteAccess, noteModule } from './paths';

/** Starts recording everything that this thread depends on. */
export function startRecorder(settings: Settings): Log {
  const log = new Log(settings);
  // Even then the runner's own processes need the preload, which sees some false greens.
  watchChildren(log);
  if (settings.grain === 'none') return log;
  watchFileSystem(log);
  watchOutside(log);
  watchRequire(log);
  watchEnvironment(log, process);
  before(log, os, 'homedir', () => findCaller(log).isRunner || log.add(['env', 'HOME']));
  keepEnvironmentCloneable(log);
  if (!settings.runner && isMainThread) log.observe(() => noteMainLookup(log));
  // Outside a runner's module system, nothing tells of an `import()` that fails.
  if (!settings.runner) log.add(['imports-unwatched']);
  Module.syncBuiltinESMExports();
  return log;
}

/** Node has looked for its script before any recorder is there. */
function noteMainLookup(log: Log): void {
  const main = process.argv[1];
  if (main === undefined || !isAbsolute(main)) return;
  const caller = findCaller(log);
  noteAccess(log, 'probe', main, caller);
  if (isFile(main)) return;
  for (const ending of ['.js', '/index.js']) noteAccess(log, 'probe', main + ending, caller);
  noteAccess(log, 'read', `${main}/package.json`, caller);
}

function noteFailedRequire(log: Log, request: string, importer: string): void {
  if (!findCaller(log).file?.includes('/node_modules/')) return log.add(['import-failed']);
  // A package that looks for another is covered by the lockfile. One that looks for a file of the project is not.
  if (!/^\.{0,2}\//.test(request)) return;
  const path = resolve(dirname(importer), request);
  log.add(['lookup', dirname(path), basename(path)]);
  log.add(['lookup', path, 'index']);
}

function watchRequire(log: Log): void {
  intercept(Module, '_resolveFilename', (proceed, args) => {
    const importer = (args[1] as Module | undefined)?.filename ?? '';
    if (importer === '' || runnerPackageOf(importer)) return proceed(args);
    try {
      const file = proceed(args) as string;
      const isOwn = !importer.includes('/node_modules/');
      // `require.resolve` may never load what it finds.
      if (isOwn && isAbsolute(file)) log.observe(() => noteAccess(log, 'probe', file, findCaller(log)));
      return file;
    } catch (error) {
      log.observe(() => noteFailedRequire(log, String(args[0]), importer));
      throw error;
    }
  });
  intercept(Module.prototype, '_compile', (proceed, args) => {
    if (typeof args[1] === 'string' && isAbsolute(args[1]))
      log.observe(() => noteModule(log, args[1] as string));
    return proceed(args);
  });
}

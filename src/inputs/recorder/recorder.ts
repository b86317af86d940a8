import Module from 'node:module';
import os from 'node:os';
import { isAbsolute } from 'node:path';
import threads from 'node:worker_threads';
import { findCaller, runnerPackageOf } from './callers';
import { watchChildren } from './children';
import { keepEnvironmentCloneable, watchEnvironment } from './environment';
import type { Settings } from './events';
import { watchFileSystem } from './file-system';
import { before, intercept, Log } from './log';
import { noteNativeBuiltins, watchOutside } from './outside';
import { noteAccess, noteModule } from './paths';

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
  keepEnvironmentCloneable(log, globalThis, 'structuredClone');
  keepEnvironmentCloneable(log, threads.Worker.prototype, 'postMessage');
  keepEnvironmentCloneable(log, threads, 'Worker');
  // Outside a runner's module system, nothing tells of an `import()` that fails.
  if (!settings.runner) log.add(['imports-unwatched']);
  if (!settings.runner) afterExitListeners(() => log.observe(() => noteNativeBuiltins(log)));
  Module.syncBuiltinESMExports();
  return log;
}

/** Runs last of all, and adds no listener that a test could count or remove. */
export function afterExitListeners(work: () => void): void {
  intercept(process, 'emit', (proceed, args) => {
    if (args[0] !== 'exit') return proceed(args);
    try {
      return proceed(args);
    } finally {
      work();
    }
  });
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
      // A package's optional imports are covered by the lockfile.
      log.observe(() => findCaller(log).file?.includes('/node_modules/') || log.add(['import-failed']));
      throw error;
    }
  });
  intercept(Module.prototype, '_compile', (proceed, args) => {
    if (typeof args[1] === 'string' && isAbsolute(args[1]))
      log.observe(() => noteModule(log, args[1] as string));
    return proceed(args);
  });
}

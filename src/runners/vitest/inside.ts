/** Inside vitest's processes: ties what is recorded to the test file that a worker is running. */
import Module from 'node:module';
import { isAbsolute } from 'node:path';
import vm from 'node:vm';
import { findCaller } from '../../inputs/recorder/callers';
import { Coverage } from '../../inputs/recorder/coverage';
import { type AnyFunction, intercept, type Log } from '../../inputs/recorder/log';
import { inodeOf, noteModule } from '../../inputs/recorder/paths';

interface WorkerGlobals {
  __vitest_worker__?: { filepath?: string; config: { root: string; coverage?: { enabled?: boolean } } };
  __vitest_index__?: { vi: object };
}

/** From Node 22 on. Each worker otherwise compiles all of vitest again, which is a sixth of a small file's time. */
const compileCache = Module as { enableCompileCache?(): unknown; flushCompileCache?(): void };

/** vitest wraps each module in a function that starts like this. */
const MODULE_WRAPPER = /^'use strict';async \(([^)]*)\)=>/;
/** Such a fixture is torn down after the counts are taken. */
const WORKER_FIXTURE = /\bscope["']?:\s*["'`]worker/;
const RESOLVED_IMPORT = /__vite_ssr_(?:dynamic_)?import__\("(\/[^"?]+)/g;

export function watchVitest(log: Log): void {
  const globals = globalThis as WorkerGlobals;
  let coverage: Coverage | undefined;
  compileCache.enableCompileCache?.();

  const noteEvaluation = (id: string, code: string): void => {
    const worker = globals.__vitest_worker__;
    if (worker?.filepath && !log.isClaimed) {
      log.isClaimed = true;
      coverage = worker.config.coverage?.enabled ? undefined : Coverage.start(log);
      afterEachFile(log, globals, () => {
        coverage?.report(log.base);
        // vitest kills its workers, so Node would never get to save this by itself.
        compileCache.flushCompileCache?.();
      });
    }
    // Without isolation one worker runs several files, and each gets all that the worker touched.
    if (worker?.filepath) log.add(['test', worker.filepath]);
    const [path = '', query] = id.split('?');
    if (!isAbsolute(path) || inodeOf(path) === 0) return;
    noteModule(log, path);
    if (query !== undefined) log.add(['read', path, inodeOf(path)]);
    coverage?.noteCompiled(id, code);
    if (WORKER_FIXTURE.test(code)) coverage?.spoil();
    if (worker) noteImportTargets(log, code, worker.config.root);
  };

  intercept(vm, 'runInThisContext', (proceed, args) => {
    const [code, options] = args as [string, { filename?: string } | undefined];
    const parameters = typeof code === 'string' ? MODULE_WRAPPER.exec(code)?.[1]?.split(',') : undefined;
    if (!parameters || !options?.filename) return proceed(args);
    log.observe(() => noteEvaluation(options.filename ?? '', code));
    const run = proceed(args) as AnyFunction;
    const position = parameters.indexOf('__vite_ssr_dynamic_import__');
    return (...values: unknown[]) =>
      run(...values.with(position, watchedImport(log, values[position] as AnyFunction)));
  });
}

/** vite resolves in native code, so the only sign of a module that is looked for and absent is the failure. */
function watchedImport(log: Log, dynamicImport: AnyFunction): AnyFunction {
  return async (...args) => {
    try {
      return await dynamicImport(...args);
    } catch (error) {
      log.add(['import-failed']);
      throw error;
    }
  };
}

/** A module that is mocked, or imported on a path not taken, never loads. It still has to exist. */
function noteImportTargets(log: Log, code: string, root: string): void {
  for (const [, url = ''] of code.matchAll(RESOLVED_IMPORT)) {
    if (url.includes('/node_modules/') || !log.isFirst(log.base, `import ${url}`)) continue;
    const path = url.startsWith('/@fs/') ? url.slice(4) : url.startsWith(`${root}/`) ? url : root + url;
    log.add(['probe', path, inodeOf(path), 1]);
  }
}

/** vitest has no hook after a file's last cleanup, but it resets `vi` at that point. */
function afterEachFile(log: Log, globals: WorkerGlobals, work: () => void): void {
  intercept(globals.__vitest_index__?.vi ?? {}, 'resetConfig', (proceed, args) => {
    log.observe(() => findCaller(log).isRunner && work());
    return proceed(args);
  });
}

/**
 * Inside jest's processes. A worker runs many files in turn and caches across them, so only what happens
 * in a file's sandbox is that file's. Everything else is the runner's, and counts for every file.
 */
import fs from 'node:fs';
import Module from 'node:module';
import vm from 'node:vm';
import { Coverage } from '../../inputs/recorder/coverage';
import { watchEnvironment } from '../../inputs/recorder/environment';
import { type AnyFunction, before, intercept, type Log } from '../../inputs/recorder/log';
import { noteModule } from '../../inputs/recorder/paths';
import { errorMessage } from '../../project/errors';
import { uniqueName } from '../../project/hash';
import { report } from '../protocol';
import { compilePackagesOnce } from './compile-once';
import { type ModuleSettings, watchResolver } from './resolver';

interface Environment {
  global: typeof globalThis;
  handleTestEvent?: (event: { name: string }, state: { hasFocusedTests: boolean }) => unknown;
}

/** Packages that read for one file only, and keep nothing for the next. */
const PER_FILE_PACKAGE = /\/node_modules\/jest-(runtime|snapshot)[^/]*\//;

export function watchJest(log: Log): void {
  const sandboxed = new Set<string>();
  const filesRun: string[] = [];
  let scope = log.base;
  let settings: ModuleSettings = {};
  let coverage: Coverage | undefined;
  log.scopeFor = (caller) =>
    caller && (sandboxed.has(caller) || PER_FILE_PACKAGE.test(caller)) ? scope : log.base;

  /** Called for each new sandbox, before its setup files load. */
  const beginFile = (file: string, global: typeof globalThis, hasOwnCoverage: boolean): void => {
    scope = uniqueName();
    filesRun.push(file);
    log.add(['test', file], scope);
    log.add(['imports-unwatched'], scope);
    watchEnvironment(log, global.process);
    if (!hasOwnCoverage) coverage ??= Coverage.start(log);
    coverage?.take();
    coverage?.reset();
    coverage?.watchFunctionTexts(global.Function.prototype);
  };
  const noteCompiled = (code: unknown, path: string | undefined): void => {
    if (scope === log.base || !path?.startsWith('/')) return;
    sandboxed.add(path);
    noteModule(log, path, scope);
    coverage?.noteCompiled(path, String(code));
  };
  compilePackagesOnce();
  // jest reads each package's modules again for every file. To find out who is asking would cost more than the read.
  for (const name of ['readFileSync', 'statSync']) {
    intercept(fs, name, (proceed, args) => {
      const [path] = args;
      const isKnown = typeof path === 'string' && sandboxed.has(path) && path.includes('/node_modules/');
      const answer =
        isKnown && log.observe(() => (noteModule(log, path, scope), attempt(() => proceed(args))));
      return answer || proceed(args);
    });
  }
  type Named = { filename?: string; identifier?: string } | undefined;
  before(log, vm, 'compileFunction', ([code, , options]) => noteCompiled(code, (options as Named)?.filename));
  before(log, vm, 'Script', ([code, options]) => noteCompiled(code, (options as Named)?.filename));
  before(log, vm, 'SourceTextModule', ([code, options]) =>
    noteCompiled(code, (options as Named)?.identifier),
  );

  onceLoaded(/^jest-runtime$/, (exports) => {
    const holder = { Runtime: (exports as { default: AnyFunction }).default };
    before(log, holder, 'Runtime', ([config, environment, , , , options, file]) => {
      settings = config as ModuleSettings;
      const sandbox = environment as Environment;
      beginFile(String(file), sandbox.global, (options as { collectCoverage: boolean }).collectCoverage);
      // A custom environment can still call the test's functions while it is torn down.
      intercept(sandbox, 'teardown', async (proceed, args) => {
        await proceed(args);
        log.observe(() => coverage?.report(scope));
      });
    });
    return { ...(exports as object), __esModule: true, default: holder.Runtime };
  });
  onceLoaded(/jest-circus\/(build\/)?runner\.js$/, (exports) => (...args: unknown[]) => {
    refuseFocusedTests(log, args[2] as Environment, String(args[4]));
    return ((exports as { default?: AnyFunction }).default ?? (exports as AnyFunction))(...args);
  });
  onceLoaded(/^jest-resolve$/, (exports) => {
    watchResolver(log, (exports as { default: AnyFunction }).default, () => ({ scope, settings }));
    return exports;
  });
  blameLateErrors(log, filesRun);
}

function attempt(call: () => unknown): unknown {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** Swaps what `require` gives for a module. */
function onceLoaded(name: RegExp, replace: (exports: unknown) => unknown): void {
  const replaced = new Map<unknown, unknown>();
  intercept(Module, '_load', (proceed, args) => {
    const exports = proceed(args);
    if (!name.test(String(args[0]))) return exports;
    if (!replaced.has(exports)) replaced.set(exports, replace(exports));
    return replaced.get(exports);
  });
}

/** jest reports the tests that a stray `.only` left out as if they were skipped on purpose. */
function refuseFocusedTests(log: Log, environment: Environment, file: string): void {
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    if (event.name === 'run_start' && state.hasFocusedTests) {
      const failure = { name: 'The file', message: 'It uses .only, so its other tests did not run.' };
      log.observe(() => report(log.settings.folder, { type: 'fault', file, failure }));
    }
    return handle?.(event, state);
  };
}

/** An error after a file's last test is in no report, or is held against whichever file runs next. */
function blameLateErrors(log: Log, filesRun: string[]): void {
  before(log, process, 'emit', ([event, error]) => {
    if (event !== 'uncaughtExceptionMonitor' && event !== 'unhandledRejection') return;
    const message = (error as Partial<Error> | undefined)?.stack ?? errorMessage(error);
    const thrower = filesRun.findLast((file) => message.includes(file));
    const isFatal = event === 'uncaughtExceptionMonitor' && process.listenerCount('uncaughtException') === 0;
    if (filesRun.length === 0 || !(isFatal || (thrower && thrower !== filesRun.at(-1)))) return;
    const failure = { name: 'Unhandled error', message };
    for (const file of thrower ? [thrower] : filesRun)
      report(log.settings.folder, { type: 'fault', file, failure });
  });
}

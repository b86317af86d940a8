import { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import threads from 'node:worker_threads';
import { errorMessage } from '../../project/errors';
import { type Caller, findCaller, runnerPackageOf } from './callers';
import { intercept, type Log } from './log';
import { isFile } from './paths';

/**
 * What libraries read to choose colours and to spot an agent. These differ between a terminal and a hook,
 * and count as inputs only when the project's own code reads them, or a library on a test's behalf.
 */
const SURROUNDINGS =
  /^(_|PATH|HOME|PWD|SHELL|EDITOR|TMPDIR|(COLOR)?TERM.*|(NO|FORCE)_COLOR|npm_.*|XDG_.*|CLAUDE.*|CODEX_.*|GEMINI_CLI.*|CURSOR_.*|AI_AGENT)$/;
/** Node and the runners read these for their colours too. A library may do more with them. */
const CI_SERVICE = /^(CI|GITHUB_.*)$/;

/** Of the hundred variables that a runner reads, these change how tests run. The rest name CI services. */
const RUNNER_SETTINGS = /^(NODE_|BABEL_|BROWSERSLIST|JEST_|VITE|TSX_|ESBUILD_)/;

/** How `debug`, and each library that bundles it, looks through the whole environment for one family of names. */
const DEBUG_SCAN = '/^debug_/i';

/** vite runs the project's own config from a folder in `node_modules`. */
const LIBRARY = /\/node_modules\/(?!\.vite-temp\/)/;

const proxies = new WeakMap<object, NodeJS.ProcessEnv>();

/** Replaces `holder.env` with a view that records what is read from it. */
export function watchEnvironment(log: Log, holder: { env: NodeJS.ProcessEnv }): void {
  const real = holder.env;
  /** Names that a copy of the whole environment is about to read, and who is copying. */
  let copy = { names: new Set<string | symbol>(), by: '' };
  /** A listing of the names asks once about each. */
  let listed = new Set<string | symbol>();

  const noteRead = (name: string | symbol): void => {
    if (typeof name !== 'string' || log.has(log.base, `env ${name}`)) return;
    const caller = findCaller(log);
    if (caller.top === copy.by && copy.names.delete(name)) return;
    const scope = log.scopeFor(caller.file);
    if (!matters(name, caller, log)) return;
    log.isFirst(scope, `env ${name}`);
    log.add(['env', name], scope);
  };
  const noteCopy = (names: (string | symbol)[]): void => {
    const { top, file, isRunner } = findCaller(log);
    copy = { names: new Set(names), by: top };
    listed = new Set(names);
    // A child process is observed itself, and so is whoever gets the runner's copy.
    if (isRunner || /^node:(child_process|internal\/(worker|test_runner))/.test(top)) return;
    const isScan = LIBRARY.test(top) && isFile(top) && readFileSync(top).includes(DEBUG_SCAN);
    if (isScan) copy.names.clear();
    log.add(['env-prefix', isScan ? 'DEBUG' : ''], log.scopeFor(file));
  };

  const view = new Proxy(real, {
    get: (target, name) => (log.observe(() => noteRead(name)), Reflect.get(target, name)),
    has: (target, name) => (log.observe(() => noteRead(name)), Reflect.has(target, name)),
    getOwnPropertyDescriptor(target, name) {
      if (!listed.delete(name) || !(name in target)) log.observe(() => noteRead(name));
      return Reflect.getOwnPropertyDescriptor(target, name);
    },
    ownKeys(target) {
      const names = Reflect.ownKeys(target);
      log.observe(() => noteCopy(names));
      return names;
    },
    // Without the receiver, so that the real environment's own setter runs.
    set: (target, name, value) => Reflect.set(target, name, value),
  });
  proxies.set(view, real);
  holder.env = view;
}

/** Looks two frames deep, because `import.meta.env` reads through the runner. */
function matters(name: string, { frames, file, isRunner }: Caller, log: Log): boolean {
  const isInternal = (frame: string): boolean =>
    frame === '' ||
    frame.startsWith('node:') ||
    frame.startsWith(`${__dirname}/`) ||
    !!runnerPackageOf(frame);
  const isOwn = (frame: string): boolean => !isInternal(frame) && !LIBRARY.test(frame);
  const [top = '', next = ''] = frames;
  const isForColours = SURROUNDINGS.test(name) || CI_SERVICE.test(name);
  // With this one, Node colours even what a test captures.
  if (top.startsWith('node:')) return (name === 'FORCE_COLOR' || !isForColours) && !isRunner;
  if (isOwn(top) || isOwn(next)) return true;
  // A matcher reads for the test that called it.
  if (isRunner && isInternal(next))
    return RUNNER_SETTINGS.test(name) || (!isForColours && frames.some(isOwn));
  return !SURROUNDINGS.test(name) || !log.settings.runner || log.isTests(file ?? top);
}

/** A proxy cannot be cloned, and the real environment can. So a call that fails on one is made again without it. */
export function keepEnvironmentCloneable(log: Log): void {
  retryWithoutProxies(log, globalThis, 'structuredClone');
  retryWithoutProxies(log, process, 'send');
  for (const kind of [threads.Worker, threads.MessagePort, threads.BroadcastChannel])
    retryWithoutProxies(log, kind.prototype, 'postMessage');
  retryWithoutProxies(log, threads, 'Worker');
  intercept(ChildProcess.prototype, 'spawn', (proceed, args, child) => {
    const result = proceed(args);
    retryWithoutProxies(log, child as object, 'send');
    return result;
  });
}

function retryWithoutProxies(log: Log, owner: object, name: string): void {
  intercept(owner, name, (proceed, args) => {
    try {
      return proceed(args);
    } catch (error) {
      if (!errorMessage(error).includes('could not be cloned')) throw error;
      const result = proceed(args.map((argument) => withoutProxies(argument, 4)));
      log.add(['env-prefix', '']);
      return result;
    }
  });
}

function withoutProxies(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null || depth === 0) return value;
  if (proxies.has(value)) return proxies.get(value);
  const entries = Object.entries(value);
  const mended = entries.map(([key, item]) => [key, withoutProxies(item, depth - 1)] as const);
  if (mended.every(([, item], position) => Object.is(item, entries[position]?.[1]))) return value;
  return Object.assign(Array.isArray(value) ? [] : {}, Object.fromEntries(mended));
}

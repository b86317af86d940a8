/** Follows Node children and worker threads. Any other child makes the test unobservable. */
import childProcess from 'node:child_process';
import { basename, resolve } from 'node:path';
import threads from 'node:worker_threads';
import { uniqueName } from '../../project/hash';
import { type Caller, findCaller } from './callers';
import { type Settings, SETTINGS_KEY } from './events';
import { PRELOAD, withRecorder } from './handover';
import { before, intercept, type Log } from './log';
import { noteAccess, pathOf } from './paths';
import { identifyProgram } from './programs';

type Env = NodeJS.ProcessEnv;

interface Launch {
  /** The program and its arguments. */
  words: string[];
  cwd: unknown;
  env: Env;
}

/** A command line in which a shell has nothing to interpret but the spaces and plain quotes. */
const PLAIN_LINE = /^(?:[\w@%+=:,./ -]|"[^"$`\\]*"|'[^']*')+$/;

/** With `--run` or `--test`, Node chooses what to start and never loads the recorder. */
const STARTS_OTHERS = /^(-\S+ )*--(run|test)([= ]|$)/;

export function watchChildren(log: Log): void {
  const followed = new WeakMap<object, string>();
  before(log, childProcess.ChildProcess.prototype, 'kill', (_, child) => {
    const { scope } = JSON.parse(followed.get(child as object) ?? '{}') as Partial<Settings>;
    if (scope) log.add(['killed', scope]);
  });
  intercept(childProcess.ChildProcess.prototype, 'spawn', (proceed, args, child) => {
    const options = args[0] as { file: string; args?: string[]; cwd?: unknown; envPairs?: string[] };
    const env = log.observe(() => {
      const pairs = (options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2));
      const words = [options.file, ...(options.args ?? []).slice(1)];
      return follow(log, { words, cwd: options.cwd, env: Object.fromEntries(pairs) as Env });
    });
    if (!env) return proceed(args);
    followed.set(child as object, env[SETTINGS_KEY] ?? '');
    return proceed([
      { ...options, envPairs: Object.entries(env).map(([name, value]) => `${name}=${value}`) },
    ]);
  });
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    intercept(childProcess, name, (proceed, args) =>
      proceed(log.observe(() => followSync(log, name, args)) ?? args),
    );
  }
  watchThreads(log);
}

function followSync(log: Log, name: string, args: unknown[]): unknown[] | undefined {
  const at = Array.isArray(args[1]) || (!args[1] && args.length > 2) ? 2 : 1;
  const options = (args[at] ?? {}) as { cwd?: unknown; env?: Env; shell?: unknown };
  const given = [args[0], ...(Array.isArray(args[1]) ? args[1] : [])].map(String);
  const words = name === 'execSync' || options.shell ? ['/bin/sh', '-c', given.join(' ')] : given;
  const env = follow(log, { words, cwd: options.cwd, env: withInherited(options.env ?? process.env) });
  return env && [...args.slice(0, at), { ...options, env }];
}

/** Node passes on the variables of an environment's prototype too. */
function withInherited(env: Env): Env {
  const copy: Env = {};
  for (const name in env) copy[name] = env[name];
  return copy;
}

/** Records a launch, and gives the environment for it if it can be followed. */
function follow(log: Log, launch: Launch): Env | undefined {
  const caller = findCaller(log);
  if (log.settings.grain === 'none' && !caller.isRunner) return undefined;
  const words = withoutPlainShell(launch.words);
  const [program = '', ...options] = words;
  const cwd = pathOf(launch.cwd ?? '.') ?? '';
  const { kind, tried, isSearched } = identifyProgram(program, cwd, launch.env.PATH);
  if (kind === 'node' && tried.length === 0 && /^(-v|--version)$/.test(options.join())) return undefined;
  const startsOthers = tried.length === 0 && !caller.isRunner && STARTS_OTHERS.test(options.join(' '));
  const isSandboxed = options.some((option) => /^--(experimental-)?permission/.test(option));
  // A shell has commands of its own, which are on no path.
  const isAbsent = kind === 'absent' && words === launch.words;
  const canFollow = kind === 'node' && !isSandboxed && !startsOthers && !(SETTINGS_KEY in launch.env);
  if (!canFollow && caller.isRunner) return undefined;
  const scope = log.scopeFor(caller.file);
  if (!canFollow && !isAbsent) {
    log.add(['unobservable', `it starts ${basename(program)}`], scope);
    return undefined;
  }
  for (const path of [cwd, ...tried]) noteAccess(log, 'probe', path, caller);
  if (isSearched) log.add(['env', 'PATH'], scope);
  if (isAbsent) return undefined;
  options.forEach((option, position) => {
    // Node reads or looks for these before any recorder is there.
    const envFile = /^--env-file[\w-]*(?:=(.*))?$/.exec(option);
    if (envFile) noteAccess(log, 'read', resolve(cwd, envFile[1] ?? options[position + 1] ?? ''), caller);
    else if (/^[^-\s]\S*\.[cm]?[jt]s$/.test(option) && !caller.isRunner)
      noteAccess(log, 'probe', resolve(cwd, option), caller);
  });
  return withRecorder(launch.env, settingsFor(log, caller, 'a Node process'));
}

function withoutPlainShell(words: string[]): string[] {
  const [program = '', flag, line = ''] = words;
  if (!/(^|\/)(ba)?sh$/.test(program) || flag !== '-c' || !PLAIN_LINE.test(line)) return words;
  return (line.match(/(?:[^ "']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/^(["'])(.*)\1$/s, '$2'),
  );
}

function settingsFor(log: Log, caller: Caller, what: 'a Node process' | 'a worker thread'): Settings {
  const [parent, scope] = [log.scopeFor(caller.file), uniqueName()];
  // In a test's child, tsx starts threads for itself and a process for the code under test.
  const runner = log.settings.runner ?? (caller.isRunner && what === 'a worker thread' ? 'tsx' : undefined);
  // A runner may start a worker and end it unused. What a test starts must report.
  const isRunners = caller.isRunner || (caller.file === undefined && !log.isClaimed);
  if (!isRunners) log.add(['uses', scope, what], parent);
  return { ...log.settings, scope, parent, runner: isRunners ? runner : undefined };
}

function watchThreads(log: Log): void {
  // For the threads that Node starts itself, such as the one for module hooks.
  const forUnseenThreads: Settings = { ...log.settings, scope: undefined, parent: log.base };
  threads.setEnvironmentData(SETTINGS_KEY, forUnseenThreads);
  intercept(threads, 'Worker', (proceed, args) => {
    const settings = log.observe(() => settingsFor(log, findCaller(log), 'a worker thread'));
    if (!settings) return proceed(args);
    const options = { ...(args[1] as threads.WorkerOptions | undefined) };
    // A thread inherits the preload only when it is given neither options nor an environment of its own.
    if (Array.isArray(options.execArgv)) options.execArgv = ['--require', PRELOAD, ...options.execArgv];
    else if (options.env && typeof options.env === 'object') {
      const given = options.env;
      options.env = log.observe(() => withRecorder(given, settings)) ?? given;
    }
    threads.setEnvironmentData(SETTINGS_KEY, settings);
    try {
      return proceed([args[0], options]);
    } finally {
      threads.setEnvironmentData(SETTINGS_KEY, forUnseenThreads);
    }
  });
}

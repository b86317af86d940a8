/** How a package's `test` script starts its runner. A test may depend on those variables and options. */
import { resolve } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import type { Manifest } from './manifest';
import { gather, isSequence, type Step, stepOf, withLocalPrograms } from './script-steps';
import { expand, isUnknown, type Shell } from './script-words';

export interface ScriptCommand {
  runner: 'vitest' | 'jest' | 'node';
  /** Absolute. Where the runner starts, after any `cd`. */
  cwd: string;
  /** `undefined` unsets a variable. */
  env: NodeJS.ProcessEnv;
  /** A program that sets more variables, such as `dotenv -e .env.test --`, without the command that it runs. */
  loader: string[];
  /** The arguments of `node` or `tsx`, where one of them starts the runner or is the runner. */
  nodeArgs: string[];
  isTsx: boolean;
  args: string[];
  /** The variables that went into all this. */
  reads: string[];
  /** Absolute. Files of variables, which are read before any recorder is there. */
  files: string[];
  /** What the script does on the way to the runner, and spx does not. */
  unfollowed: string[];
}

export interface TestScript {
  /** Each start of a runner. */
  commands: ScriptCommand[];
  /** What comes before the last of those, or all that it does if there is none. */
  steps: Step[];
}

interface State extends Shell {
  /** The text that is being read. */
  line: string;
  /** Shared by all forks. `null` marks the start of a runner. */
  steps: (Step | null)[];
  scripts: Record<string, unknown>;
  /** The package's folder, and the scripts that led here. */
  home: string;
  names: string[];
  loader: string[];
}

const ASSIGNMENT = /^(\w+)=(.*)$/s;
const RUNS_SCRIPT = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?)$/;
const OTHER_PACKAGES =
  /^(-r|-F|-w|-ws|-C|--(recursive|filter|workspaces?|prefix|dir|cwd)(=.*)?|workspaces?)$/s;
const RUNNER = /(?:^|\/|^[$`]\(?(?:yarn|pnpm) bin )(vitest|jest)(?:\.m?js|[)`])?$/;
const NODE = /(?:^|\/)(node|tsx)$/;
const LOADER = /^(dotenvx?|env-cmd)$/;
/** Words that start the next one, and change nothing that a test could tell. */
const TRANSPARENT = /^(npx|pnpx|bunx|npm|pnpm|yarn|run|exec|command|time|-.*)$/s;

/** Reads `test` and the scripts that it runs, in order. `folder` is the package's, and absolute. */
export function readTestScript(manifest: Manifest | undefined, folder: string): TestScript {
  const scripts = manifest?.scripts ?? {};
  const shell = { cwd: folder, env: withLocalPrograms(folder), unexported: {}, reads: [], unfollowed: [] };
  const steps: State['steps'] = [];
  const commands = inScript('test', [], {
    ...shell,
    line: '',
    steps,
    scripts,
    home: folder,
    names: [],
    loader: [],
  });
  const before = commands.length > 0 ? steps.slice(0, steps.lastIndexOf(null)) : steps;
  return { commands, steps: before.filter((step) => step !== null) };
}

function inScript(name: string, extra: string[], outer: State): ScriptCommand[] {
  const script = Object.hasOwn(outer.scripts, name) && !outer.names.includes(name) && outer.scripts[name];
  if (typeof script !== 'string') return [];
  const line = [script, ...extra.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`)].join(' ');
  const state = { ...fork(outer), cwd: outer.home, names: [...outer.names, name] };
  inScript(`pre${name}`, [], state);
  return inLine(line, state);
}

function inLine(line: string, state: State): ScriptCommand[] {
  return inSyntax(parse(line), { ...fork(state), line });
}

function fork(state: State): State {
  const { env, unexported, reads, unfollowed } = state;
  return { ...state, ...structuredClone({ env, unexported, reads, unfollowed }) };
}

function inSyntax(node: SyntaxNode, outer: State): ScriptCommand[] {
  if (node.type === 'Command') return inCommand(node, outer);
  const state = node.type === 'Subshell' ? fork(outer) : outer;
  const [whole, count] = [stepOf(node, outer, []), state.steps.length];
  const found: ScriptCommand[] = [];
  forEachChild(node, (child) => void found.push(...inSyntax(child, state)));
  if (found.length === 0 && !isSequence(node)) gather(state.steps, count, whole);
  return found;
}

function inCommand(command: Command, outer: State): ScriptCommand[] {
  const isBuiltin = /^(export|unset|cd|source|\.|eval|)$/.test(command.name?.value ?? '');
  const state = isBuiltin ? outer : fork(outer);
  const words = (command.name ? [command.name, ...command.args] : []).flatMap((word) => expand(word, state));
  for (const item of command.prefix) {
    if (item.type !== 'Assignment') continue;
    const [word = ''] = expand(item, state);
    const isExported = command.name || item.name in state.env || item.name in process.env;
    assign(word, state, isExported ? state.env : state.unexported);
  }
  if (!isBuiltin) {
    const count = state.steps.length;
    const found = inWords(words, state);
    const step = stepOf(command, outer, [{ words, scripts: outer.names }]);
    const hasOpenedScript = state.steps.length > count;
    if (!hasOpenedScript) state.steps.push(found.length > 0 ? null : step);
    // A script is best run whole, by its package manager, unless it also runs tests of some other kind.
    else if (found.length === 0 && !words.some((word) => /^test\b/.test(word)))
      gather(state.steps, count, step);
    return found;
  }
  const [program, ...args] = words;
  if (program === 'cd') state.cwd = resolve(state.cwd, args[0] ?? '');
  else if (program === 'unset') for (const name of args) state.env[name] = undefined;
  else if (program === 'export') {
    for (const word of args)
      assign(word in state.unexported ? `${word}=${state.unexported[word]}` : word, state, state.env);
  } else if (program) state.unfollowed.push(words.join(' '));
  return [];
}

function assign(word: string, state: State, variables: NodeJS.ProcessEnv): void {
  const [, name, value] = ASSIGNMENT.exec(word) ?? [];
  if (name === undefined) return;
  if (isUnknown(word)) state.unfollowed.push(word);
  // A loader must not get the last word over what comes after it.
  else if (state.loader.length > 0) state.loader = [...state.loader, 'env', word];
  else variables[name] = value;
}

/** Takes one program at a time off the front, until the runner is left. */
function inWords([first, ...rest]: string[], state: State): ScriptCommand[] {
  if (first === undefined) return [];
  const runner = runnerNamed(first);
  if (runner) return [started(runner, state, { args: rest })];
  if (NODE.test(first)) return inNode(first, rest, state);
  if (/^(ba)?sh$/.test(first) && rest[0] === '-c') return inLine(rest[1] ?? '', state);
  if (first === 'cross-env-shell') return inLine(rest.join(' '), state);
  if (first === 'env' && rest[0] === '-u') {
    state.env[rest[1] ?? ''] = undefined;
    return inWords([first, ...rest.slice(2)], state);
  }
  if (RUNS_SCRIPT.test(first)) {
    const end = rest.findIndex((word) => word === '--' || startsCommand(word));
    const own = /^(npm-)?run-/.test(first) ? [] : rest.slice(0, end === -1 ? undefined : end);
    if (own.some((word) => OTHER_PACKAGES.test(word))) return [];
    const count = state.steps.length;
    const extra = rest.includes('--') ? rest.slice(rest.indexOf('--') + 1) : [];
    const found = rest.slice(0, rest.length - extra.length).flatMap((name) => inScript(name, extra, state));
    if (state.steps.length > count) return found;
  }
  // Their options may take values, which are no wrappers.
  if (/^(c8|nyc)$/.test(first)) return inWords(rest.slice(Math.max(0, rest.findIndex(startsCommand))), state);
  if (ASSIGNMENT.test(first)) assign(first, state, state.env);
  if (ASSIGNMENT.test(first) || /^(cross-)?env$/.test(first) || TRANSPARENT.test(first))
    return inWords(rest, state);
  const next =
    rest.includes('--') && LOADER.test(first) ? rest.indexOf('--') + 1 : rest.findIndex(startsCommand);
  if (next === -1) return [];
  const wrapper = [first, ...rest.slice(0, next)];
  if (LOADER.test(first)) state.loader = [...state.loader, ...wrapper];
  else state.unfollowed.push(wrapper.join(' '));
  return inWords(rest.slice(next), state);
}

function startsCommand(word: string): boolean {
  return (
    [RUNS_SCRIPT, NODE, LOADER, /^(cross-env|npx)$/].some((name) => name.test(word)) || !!runnerNamed(word)
  );
}

function runnerNamed(word: string): 'vitest' | 'jest' | undefined {
  return RUNNER.exec(word.replaceAll('\0', ''))?.[1] as 'vitest' | 'jest' | undefined;
}

function inNode(program: string, words: string[], state: State): ScriptCommand[] {
  if (words.includes('--test'))
    return [started('node', state, { nodeArgs: words, isTsx: program.endsWith('tsx') })];
  const at = words.findIndex(runnerNamed);
  const runner = runnerNamed(words[at] ?? '');
  return runner ? [started(runner, state, { nodeArgs: words.slice(0, at), args: words.slice(at + 1) })] : [];
}

function started(
  runner: ScriptCommand['runner'],
  { cwd, env, loader, reads, unfollowed }: State,
  { args = [], nodeArgs = [], isTsx = false }: Partial<ScriptCommand>,
): ScriptCommand {
  const valueOf = (word: string): string => word.replace(/^-[^=]*=?/, '');
  const envFiles = nodeArgs.filter(
    (word, at) => word.startsWith('--env-file') || /^--env-file[^=]*$/.test(nodeArgs[at - 1] ?? ''),
  );
  const loaderFiles =
    loader.length > 0 ? [...loader.slice(1), '.env-cmdrc', '.env-cmdrc.json', '.env-cmdrc.js'] : [];
  const isKnown = (word: string): boolean => !isUnknown(word);
  const unknownOptions = [...nodeArgs, ...args].filter((word) => word.startsWith('-') && isUnknown(word));
  return {
    runner,
    cwd,
    env,
    loader,
    nodeArgs: nodeArgs.filter(isKnown),
    isTsx,
    args: args.filter(isKnown),
    reads: [...new Set(reads)],
    files: [...envFiles, ...loaderFiles].flatMap((word) =>
      valueOf(word) ? resolve(cwd, valueOf(word)) : [],
    ),
    unfollowed: [...unfollowed, ...unknownOptions].map((text) => text.replaceAll('\0', '')),
  };
}

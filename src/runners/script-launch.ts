/** The parts of a `test` script that spx passes on when it starts the runner itself. */
import { spawnSync } from 'node:child_process';
import { SpxError } from '../project/errors';
import { relativePath } from '../project/paths';
import type { ScriptCommand } from './test-script';

const NODE_WITH_VALUE =
  /^(-[rC]|--(import|require|(experimental-)?(loader|default-type|config-file|specifier-resolution|test-isolation)|conditions|env-file(-if-exists)?|input-type|title|unhandled-rejections|disable-(warning|proto)|dns-result-order|icu-data-dir|redirect-warnings|localstorage-file|max-http-header-size|tsconfig|watch-path|inspect-port|allow-fs-\w+|test-(reporter.*|\w+-pattern|shard|concurrency|timeout|global-setup|isolation|coverage-.*|rerun-failures|random-seed)))$/;
/** Node's options that choose tests, report on them or wait for a person. Those are spx's to decide. */
const NODE_LEFT_OUT =
  /^--(test|(experimental-)?test-(reporter.*|coverage.*|isolation|\w+-pattern|only|shard|concurrency|update-snapshots|rerun-failures)|watch.*|inspect.*|no-cache|)$/;

/** Each option with its values. Words that belong to no option choose files, and are left out. */
export function optionsIn(words: string[], valuesOf: (name: string) => number): string[][] {
  const options: string[][] = [];
  let wanted = 0;
  for (const word of words) {
    if (word.startsWith('-')) {
      options.push([word]);
      wanted = word.includes('=') ? 0 : valuesOf(word);
    } else if (wanted-- > 0) options.at(-1)?.push(word);
  }
  return options;
}

export function nameOfOption([word = '']: string[]): string {
  return word.replace(/=.*/s, '');
}

/** Long options come as `--name=value`. */
export function nodeOptions(script: ScriptCommand | undefined): string[] {
  return optionsIn(script?.nodeArgs ?? [], (name) => Number(NODE_WITH_VALUE.test(name)))
    .filter((option) => !NODE_LEFT_OUT.test(nameOfOption(option)))
    .filter((option) => option.length > 1 || !NODE_WITH_VALUE.test(option[0] ?? ''))
    .flatMap((option) => (option[0]?.startsWith('--') ? option.join('=') : option));
}

/** Asks the script's own loader, such as `dotenv`, which variables it sets. */
export function loadedVariables(root: string, script: ScriptCommand | undefined): NodeJS.ProcessEnv {
  const [program, ...args] = script?.loader ?? [];
  if (!script || program === undefined) return {};
  const print = [process.execPath, '--print', String.raw`"\n" + JSON.stringify(process.env)`];
  const { status, stdout, stderr, error } = spawnSync(program, [...args, ...print], {
    cwd: script.cwd,
    env: { ...process.env, ...script.env },
    encoding: 'utf8',
    timeout: 60_000,
  });
  const variables = status === 0 ? /^\{.*\}$/m.exec(stdout)?.[0] : undefined;
  if (variables !== undefined) return JSON.parse(variables) as NodeJS.ProcessEnv;
  throw new SpxError(
    'SPX_NO_RUNNER',
    `its test script needs ${program}, which failed: ${error?.message ?? stderr.trim()}`,
    {
      file: relativePath(root, `${script.cwd}/package.json`),
      hint: "Install the project's dependencies, and see that `npm test` starts.",
    },
  );
}

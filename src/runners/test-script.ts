/** How a package's `test` script starts its runner. A test may depend on those variables and options. */
import type { Manifest } from './manifest';

export interface ScriptCommand {
  runner: 'vitest' | 'jest' | 'node';
  env: Record<string, string>;
  /** The words before the runner's name, such as `node --experimental-vm-modules`. */
  launcher: string[];
  args: string[];
}

const ASSIGNMENT = /^(\w+)=(.*)$/s;
const RUNS_SCRIPT = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?)$/;

/** Each start of a runner, in order, also in the scripts that `test` runs. */
export function scriptCommands(
  manifest: Manifest | undefined,
  name: string = 'test',
  outer: string[] = [],
): ScriptCommand[] {
  const scripts = manifest?.scripts ?? {};
  const script = Object.hasOwn(scripts, name) && !outer.includes(name) ? scripts[name] : undefined;
  return (typeof script === 'string' ? script : '').split(/&&|\|\||;/).flatMap((line) => {
    const words = (line.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map(unquote);
    const start = words.findIndex((word) => !ASSIGNMENT.test(word) && !/^(cross-)?env$/.test(word));
    const assignments = words
      .slice(0, start)
      .flatMap((word) => (ASSIGNMENT.test(word) ? [word.split(/=(.*)/s, 2)] : []));
    const env = Object.fromEntries(assignments) as ScriptCommand['env'];
    const rest = words.slice(start);
    const inner = RUNS_SCRIPT.test(rest[0] ?? '')
      ? rest.slice(1).flatMap((word) => scriptCommands(manifest, word, [...outer, name]))
      : [];
    return (inner.length > 0 ? inner : commandIn(rest)).map((command) => ({
      ...command,
      env: { ...env, ...command.env },
    }));
  });
}

function commandIn(words: string[]): ScriptCommand[] {
  for (const [position, word] of words.entries()) {
    const named = /(?:^|\/)(vitest|jest)(?:\.m?js)?$/.exec(word)?.[1] as ScriptCommand['runner'] | undefined;
    const runner = named ?? (/^(node|tsx)$/.test(word) && words.includes('--test') ? 'node' : undefined);
    if (runner)
      return [{ runner, env: {}, launcher: words.slice(0, position + 1), args: words.slice(position + 1) }];
  }
  return [];
}

function unquote(word: string): string {
  const expand = (text: string): string =>
    text.replace(/\$\{?(\w+)\}?/g, (_, name: string) => process.env[name] ?? '');
  return word.replace(
    /'([^']*)'|"([^"]*)"|([^'"]+)/g,
    (_, single?: string, double?: string, bare?: string) => single ?? expand(double ?? bare ?? ''),
  );
}

/** The options that match, with their values. `withValue` must match a whole option's name. */
export function pickOptions(words: string[], switches: RegExp, withValue: RegExp): string[] {
  const nameOf = (word: string): string => word.replace(/=.*/s, '');
  return words.filter(
    (word, at) =>
      switches.test(nameOf(word)) || withValue.test(nameOf(word)) || withValue.test(words[at - 1] ?? ''),
  );
}

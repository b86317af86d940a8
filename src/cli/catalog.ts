/** Each file in `commands/` is one command, built as `dist/command-NAME.cjs` and loaded only when asked for. */
import { existsSync, readdirSync } from 'node:fs';
import { builtFile } from '../project/package';
import type { Command, Group } from './command';

export function loadCommand(name: string): Command | Group | undefined {
  const file = builtFile(`command-${name}.cjs`);
  if (!/^[a-z-]+$/.test(name) || !existsSync(file)) return undefined;
  return (require(file) as { command: Command | Group }).command;
}

export function commandNames(): string[] {
  return readdirSync(builtFile('.'))
    .flatMap((file) => /^command-([a-z-]+)\.cjs$/.exec(file)?.[1] ?? [])
    .sort();
}

export function allCommands(): Record<string, Command | Group> {
  return Object.fromEntries(commandNames().map((name) => [name, loadCommand(name) as Command | Group]));
}

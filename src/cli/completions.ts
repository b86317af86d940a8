/** Shell completions. The script asks `spx completions --after`, so it never goes out of date. */
import { commandNames, loadCommand } from './catalog';
import type { Command } from './command';
import { COMMON_OPTIONS } from './parse';

const BASH = `_spx() {
  local IFS=$'\\n'
  COMPREPLY=($(compgen -W "$("$1" completions --after="\${COMP_WORDS[*]:1:COMP_CWORD-1}" -- "$2" 2>/dev/null)" -- "$2"))
}
complete -o default -F _spx spx spx-ledger
`;

export const SCRIPTS = {
  bash: BASH,
  zsh: `autoload -U +X compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n${BASH}`,
  fish: `complete -c spx -a '(spx completions --after=(string join -- " " "" (commandline -opc)[2..]) -- (commandline -ct)"")'\n`,
};

/** What can follow these words. Nothing means a path, which the shell completes itself. */
export function candidates([name, ...rest]: string[], current: string): string[] {
  if (name === undefined) return commandNames();
  const found = loadCommand(name);
  if (!found || !('commands' in found)) return found ? ofCommand(found, rest.at(-1), current) : [];
  const [inner] = rest;
  if (inner === undefined) return Object.keys(found.commands);
  return Object.hasOwn(found.commands, inner)
    ? ofCommand(found.commands[inner] as Command, rest.at(-1), current)
    : [];
}

function ofCommand({ options = {} }: Command, previous: string | undefined, current: string): string[] {
  const awaited = previous?.startsWith('--') ? options[previous.slice(2)] : undefined;
  if (awaited?.value) return [...(awaited.choices ?? [])];
  return current.startsWith('-')
    ? Object.keys({ ...options, ...COMMON_OPTIONS }).map((option) => `--${option}`)
    : [];
}

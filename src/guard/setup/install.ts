import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { type Fields, isFields } from '../../features/list/model';
import { SpxError } from '../../project/errors';
import { readExactText, readText, withoutBom, writeAtomic } from '../../project/files';
import { guardFolder } from '../../project/guard-folder';
import type { Project } from '../../project/project';
import type { SetupResult } from '../../project/setup';
import { openCalls } from '../calls';
import { HOOK_FILE, type Host, HOSTS } from '../protected';
import { parseSettings, spxEntries } from '../rules/hook-entries';
import { CLAUDE_CAP, COMMAND_FILES, hookCommand, hookGroups } from './hook-config';
import { nodeAt, withAdded, withRemoved } from './settings-text';

const NOTES: Record<Host, string> = {
  claude: 'In Claude Code, the hooks apply from the next conversation.',
  codex: 'Codex skips hooks until they are trusted: open it here, type /hooks and trust those of spx.',
  gemini: 'In Gemini CLI, the hooks apply from the next conversation, once the folder is trusted.',
};

/** Adds spx's hooks to a host's project config. An entry of spx's that is already there is left as it is. */
export function installHooks({ root }: Project, host: Host): SetupResult {
  const file = HOOK_FILE[host];
  const { text: found, settings } = readSettings(root, file);
  const present = spxEntries(settings).map(({ event }) => event);
  const groups = hookGroups(host, hookCommand(host, existsSync(join(root, 'node_modules/spx-ledger'))));
  let text = found?.trim() ? found : '{}\n';
  for (const [event, group] of Object.entries(groups)) {
    if (!present.includes(event)) text = withAdded(text, ['hooks', event, -1], group);
  }
  if (host === 'claude' && capIn(settings) === undefined)
    text = withAdded(text, ['env', CLAUDE_CAP.name], CLAUDE_CAP.value);

  const changed: string[] = [];
  const write = (name: string, content: string): void => {
    writeAtomic(join(root, name), content);
    changed.push(name);
  };
  if (text !== found) write(file, text);
  const command = COMMAND_FILES[host];
  if (command && !existsSync(join(root, command.file))) write(command.file, command.text);
  return { changed, notes: changed.length > 0 ? [NOTES[host]] : [], next: 'spx doctor' };
}

/** Takes out what `installHooks` added, and nothing else. */
export function uninstallHooks({ root }: Project, hosts: readonly Host[] = HOSTS): SetupResult {
  const changed: string[] = [];
  for (const { host, text: found } of hosts.map((host) => ({
    host,
    ...readSettings(root, HOOK_FILE[host]),
  }))) {
    const text = found && withoutSpx(found);
    if (text && text !== found) {
      if (/^\s*\{\s*\}\s*$/.test(text)) removeFile(root, HOOK_FILE[host]);
      else writeAtomic(join(root, HOOK_FILE[host]), text);
      changed.push(HOOK_FILE[host]);
    }
    const command = COMMAND_FILES[host];
    if (command && readText(join(root, command.file))?.replaceAll('\r\n', '\n') === command.text) {
      removeFile(root, command.file);
      changed.push(command.file);
    }
  }

  // If an agent's call is what ran this, the guard still has that call to judge.
  const folder = guardFolder(root);
  const isNeeded =
    hosts.length < HOSTS.length ||
    openCalls({ root, folder, watch: undefined }).some(({ job, outlivedTurn }) => !job && !outlivedTurn);
  if (!isNeeded) rmSync(folder, { recursive: true, force: true });
  return { changed, notes: [] };
}

function withoutSpx(text: string): string {
  const settings = parseSettings(text);
  const entries = spxEntries(settings);
  if (entries.length === 0) return text;
  const rest = entries.toReversed().reduce((edited, { event, position: [group, handler] }) => {
    const isAlone = nodeAt(edited, ['hooks', event, group, 'hooks'])?.children?.length === 1;
    return withRemoved(edited, isAlone ? ['hooks', event, group] : ['hooks', event, group, 'hooks', handler]);
  }, text);
  return capIn(settings) === CLAUDE_CAP.value ? withRemoved(rest, ['env', CLAUDE_CAP.name]) : rest;
}

function capIn({ env }: Fields = {}): unknown {
  return isFields(env) ? env[CLAUDE_CAP.name] : undefined;
}

/** A file that cannot be understood is never written over. */
export function readSettings(root: string, file: string): { text: string | undefined; settings: Fields } {
  const text = readExactText(join(root, file), file);
  const settings = parseSettings(text ?? null);
  const hint = 'Fix the file, then run the command again.';
  if (!settings)
    throw new SpxError('SPX_SYNTAX', 'is not a valid JSON object', {
      file,
      line: faultyLine(text ?? ''),
      hint,
    });
  const { hooks = {}, env = {} } = settings;
  const events = isFields(hooks)
    ? Object.entries(hooks).filter(([event]) => /^[A-Z]/.test(event))
    : undefined;
  if (!isFields(env) || !events?.every(([, groups]) => Array.isArray(groups))) {
    throw new SpxError('SPX_INVALID', '"hooks" must map each event to a list, and "env" must be an object', {
      file,
      hint,
    });
  }
  return { text, settings };
}

function faultyLine(text: string): number | undefined {
  const errors: ParseError[] = [];
  parse(withoutBom(text), errors);
  return errors[0] && text.slice(0, errors[0].offset + 1).split('\n').length;
}

/** With the folders that it alone was in. */
function removeFile(root: string, file: string): void {
  rmSync(join(root, file));
  for (
    let folder = dirname(file);
    folder !== '.' && readdirSync(join(root, folder)).length === 0;
    folder = dirname(folder)
  ) {
    rmdirSync(join(root, folder));
  }
}

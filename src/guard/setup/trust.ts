/** Whether a host would run hooks that are in place: it can have them switched off, or not trust them. */
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Fields } from '../../features/list/model';
import { readText } from '../../project/files';
import { sha256 } from '../../project/hash';
import { isInside } from '../../project/paths';
import { CLAUDE_LOCAL_SETTINGS, HOOK_FILE, type Host } from '../protected';
import { type HookEntry, offSwitches, parseSettings } from '../rules/hook-entries';

export interface Fault {
  problem: string;
  fix: string;
}

/** The host's settings files for this project and this user. Where they disagree, the first wins. */
export function settingsFiles(root: string, host: Host): string[] {
  const { CLAUDE_CONFIG_DIR = join(homedir(), '.claude') } = process.env;
  const own = join(root, HOOK_FILE[host]);
  if (host === 'claude')
    return [join(root, CLAUDE_LOCAL_SETTINGS), own, join(CLAUDE_CONFIG_DIR, 'settings.json')];
  return host === 'gemini' ? [own, join(geminiFolder(), 'settings.json')] : [own];
}

export function settingsAt(path: string): Fields | undefined {
  return parseSettings(readText(path) ?? null);
}

export function trustFaults(root: string, host: Host, entries: readonly HookEntry[]): Fault[] {
  if (host === 'codex') return codexFaults(root, entries);
  const key = host === 'claude' ? 'disableAllHooks' : 'hooksConfig';
  const setters = settingsFiles(root, host).filter((path) => settingsAt(path)?.[key] !== undefined);
  // Gemini CLI merges the object, so there any file can hold the switch.
  const switchedOff = (host === 'claude' ? setters.slice(0, 1) : setters)
    .filter((path) => offSwitches(settingsAt(path)).includes(key))
    .map((path) => ({ problem: `hooks are disabled by "${key}" in ${path}`, fix: 'Remove that setting.' }));
  return [...switchedOff, ...(host === 'gemini' ? geminiFaults(root) : [])];
}

function geminiFolder(): string {
  return join(process.env.GEMINI_CLI_HOME ?? homedir(), '.gemini');
}

/** A folder that Gemini CLI has not been told about is no fault: it asks, and will not run without an answer. */
function geminiFaults(root: string): Fault[] {
  const rules = Object.entries(settingsAt(join(geminiFolder(), 'trustedFolders.json')) ?? {})
    .filter(([folder, level]) => isInside(level === 'TRUST_PARENT' ? dirname(folder) : folder, root))
    .sort(([a], [b]) => b.length - a.length);
  if (rules[0]?.[1] !== 'DO_NOT_TRUST') return [];
  return [
    {
      problem: 'this folder is not trusted, so its hooks are skipped',
      fix: 'In Gemini CLI, type /permissions and trust it.',
    },
  ];
}

function codexFaults(root: string, entries: readonly HookEntry[]): Fault[] {
  const { CODEX_HOME = join(homedir(), '.codex') } = process.env;
  const [user = '', project = ''] = [CODEX_HOME, join(root, '.codex')].map(
    (folder) => readText(join(folder, 'config.toml')) ?? '',
  );
  const faults: Fault[] = [];
  if (
    [user, project].some(
      (toml) =>
        /^\s*(codex_)?hooks\s*=\s*false/m.test(table(toml, 'features')) ||
        /^\s*features\b.*\bhooks\s*=\s*false/m.test(toml),
    )
  ) {
    faults.push({
      problem: 'hooks are disabled under [features] in config.toml',
      fix: 'Remove that setting.',
    });
  }
  const skipped = entries.filter((entry) => {
    const event = entry.event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    const key = [join(root, HOOK_FILE.codex), event, ...entry.position].join(':');
    const state = table(user, `hooks.state.${JSON.stringify(key)}`);
    return !state.includes(codexHash(event, entry)) || /^\s*enabled\s*=\s*false/m.test(state);
  });
  if (skipped.length > 0) {
    const events = skipped.map(({ event }) => event).join(', ');
    faults.push({
      problem: `these hooks are untrusted or disabled, and Codex skips them without a word: ${events}`,
      fix: 'Open Codex in this folder, type /hooks and trust those of spx.',
    });
  }
  return faults;
}

/** The lines of one table of a TOML file that Codex wrote. */
function table(toml: string, name: string): string {
  return toml.split(/^(?=\[)/m).find((section) => section.startsWith(`[${name}]`)) ?? '';
}

/** How Codex fingerprints a hook, so that trust ends when the hook changes. The keys are in sorted order. */
function codexHash(event: string, { matcher, handler }: HookEntry): string {
  const { async = false, command, statusMessage, timeout = 600, type } = handler;
  return sha256(
    JSON.stringify({ event_name: event, hooks: [{ async, command, statusMessage, timeout, type }], matcher }),
  );
}

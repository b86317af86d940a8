/** Which files the guard protects. Every hook call loads this, so it reads nothing. */
import { receiptsFolder, VIEWS } from '../features/locate';
import { LOCAL_STATE } from '../project/local-state';
import { isWithin, lastName, parentPath } from '../project/paths';
import { CONFIG_FILE, NODE_NAME, RECORD_FILE } from '../project/root';
import { STATE_FILE } from '../scenarios/state/path';

export const HOSTS = ['claude', 'codex', 'gemini'] as const;
export type Host = (typeof HOSTS)[number];

export function isHost(name: string): name is Host {
  return (HOSTS as readonly string[]).includes(name);
}

/** Where each host reads a project's hooks. */
export const HOOK_FILE: Record<Host, string> = {
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
};
export const CLAUDE_LOCAL_SETTINGS = '.claude/settings.local.json';
export const HOOK_FILES = [...Object.values(HOOK_FILE), CLAUDE_LOCAL_SETTINGS];

export type Kind = 'list' | 'receipt' | 'record' | 'scenario' | 'config' | 'hooks' | 'view' | 'local';

/** A file's content, or `null` if there is no such file. */
export type Text = string | null;

/** What is particular to one project. */
export interface Scope {
  /** The feature list, if there is one. */
  list?: string | undefined;
  /** The list, and each name under which a new file would become the list. */
  listNames: string[];
  tree?: { folder: string; isSpec: boolean } | undefined;
}

/** `file` is relative to the root. */
export function kindOf({ listNames, tree }: Scope, file: string): Kind | undefined {
  const folder = parentPath(file);
  if (listNames.includes(file)) return 'list';
  if (file === STATE_FILE) return 'scenario';
  if (file === CONFIG_FILE) return 'config';
  if (HOOK_FILES.includes(file)) return 'hooks';
  if (folder === VIEWS) return 'view';
  if (isWithin(LOCAL_STATE, file) || /(^|\/)\.git\/(.*\/)?spx-guard/.test(file)) return 'local';
  if (file.endsWith('.json') && listNames.some((name) => receiptsFolder(name) === folder)) return 'receipt';
  const isNode = tree && isWithin(tree.folder, folder) && (!tree.isSpec || NODE_NAME.test(lastName(folder)));
  return isNode && lastName(file) === RECORD_FILE && !file.startsWith('../') ? 'record' : undefined;
}

/** There can be thousands of these, too many to look at on every call. */
export function isNumerous(kind: Kind | undefined): boolean {
  return kind === 'record' || kind === 'receipt';
}

const PROTECTED_NAME =
  /test-record|test-state|\.receipts|\.spx\b|spx\.config|spx-guard|(settings(\.local)?|hooks)\.json/i;

/** Whether a text holds the name of a protected file. Quotes inside the name do not hide it. */
export function mentionsProtected(listNames: readonly string[], text: string): boolean {
  const bare = text.replace(/["'\\]/g, '');
  return PROTECTED_NAME.test(bare) || listNames.some((name) => bare.includes(lastName(name)));
}

/** What lies around the state file: backups, leftovers of killed writes, and the rules that hide them from git. */
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readExactText, unlessMissing, writeAtomic } from '../../project/files';
import { tryGit } from '../../project/git';
import { PRIVATE, STATE_FILE } from './path';
import type { StoredState } from './read';

const FOLDER = dirname(STATE_FILE);
const IGNORE_FILE = `${FOLDER}/.gitignore`;
const TEMPORARY_PREFIX = `.${basename(STATE_FILE)}.`;
const IGNORED = [`/${basename(STATE_FILE)}`, '/test-state.backup*.json', `/${TEMPORARY_PREFIX}*`];

/** The first of `name('')`, `name('-2')`, `name('-3')` that is free, so that no backup replaces another. */
export function freeName(root: string, name: (suffix: string) => string): string {
  for (let attempt = 1; ; attempt++) {
    const file = name(attempt === 1 ? '' : `-${attempt}`);
    if (!existsSync(join(root, file))) return file;
  }
}

/** Makes it safe to write a new state over `stored`, and gives notes for the user. Call it under the lock. */
export function prepareStateFolder(root: string, stored: StoredState): string[] {
  ignoreInGit(root);
  for (const name of unlessMissing(() => readdirSync(join(root, FOLDER))) ?? []) {
    if (name.startsWith(TEMPORARY_PREFIX) && name.endsWith('.tmp'))
      rmSync(join(root, FOLDER, name), { force: true });
  }
  const notes: string[] = [];
  if ('text' in stored) {
    const backup = freeName(root, (suffix) => `${FOLDER}/test-state.backup${suffix}.json`);
    writeAtomic(join(root, backup), readFileSync(join(root, STATE_FILE)), PRIVATE);
    const fault = stored.kind === 'foreign' ? "was in another tool's layout" : 'could not be parsed';
    notes.push(`${STATE_FILE} ${fault}. It is kept as the backup ${backup}.`);
  }
  if (tryGit(root, ['ls-files', '--', STATE_FILE])) {
    notes.push(`Git tracks ${STATE_FILE}, which can hold secrets. Untrack it: git rm --cached ${STATE_FILE}`);
  }
  return notes;
}

/** A new ignore file lists itself, so that starting a run changes nothing that git sees. Gives the files written. */
export function ignoreInGit(root: string): string[] {
  const path = join(root, IGNORE_FILE);
  const text =
    readExactText(path, IGNORE_FILE) ?? '# The state of spx scenario runs can hold secrets.\n/.gitignore\n';
  const lines = text.split(/\r?\n/);
  const missing = IGNORED.filter((rule) => !lines.includes(rule));
  if (missing.length === 0) return [];
  writeAtomic(path, `${text}${lines.at(-1) ? '\n' : ''}${missing.join('\n')}\n`);
  return [IGNORE_FILE];
}

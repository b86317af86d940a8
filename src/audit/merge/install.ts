/** Registers the merge driver: which files in `.gitattributes`, and how to run it in this clone's git config. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { lineEnding } from '../../features/list/json-edit';
import { LIST_NAMES, locateList, PROGRESS_LOG } from '../../features/locate';
import { readExactText, writeAtomic } from '../../project/files';
import { git, tryGit } from '../../project/git';
import { builtFile } from '../../project/package';
import { isWithin, lastName } from '../../project/paths';
import { shellQuote } from '../../project/process';
import type { Project } from '../../project/project';
import type { SetupResult } from '../../project/setup';
import { RECORD_FILE } from '../../project/root';

const ATTRIBUTES = '.gitattributes';
const ATTRIBUTE = 'merge=spx';
const HEADING = '# spx merges these by entry. Run "spx init" once in each clone.';
const SECTION = 'merge.spx';
const LOCAL_BIN = 'node_modules/.bin/spx-ledger';

export function installMergeDriver(project: Project): SetupResult {
  const { root } = project;
  const prefix = tryGit(root, ['rev-parse', '--show-prefix'])?.replace(/\n$/, '');
  if (prefix === undefined) return { changed: [], notes: [] };
  const changed: string[] = [];

  const text = readExactText(join(root, ATTRIBUTES), ATTRIBUTES) ?? '';
  const present = new Set(text.split(/\r?\n/));
  const missing = patternsOf(project)
    .map((pattern) => `${pattern} ${ATTRIBUTE}`)
    .filter((line) => !present.has(line));
  if (missing.length > 0) {
    const lines = [...(present.has(HEADING) ? [] : [HEADING]), ...missing, ''];
    if (text !== '' && !text.endsWith('\n')) lines.unshift('');
    writeAtomic(join(root, ATTRIBUTES), text + lines.join(lineEnding(text)));
    changed.push(ATTRIBUTES);
  }

  const command = driverCommand(prefix);
  if (registeredCommand(root) !== command) {
    // The command goes first: git refuses to merge with a driver that has a name and no command.
    git(root, ['config', '--local', `${SECTION}.driver`, command]);
    git(root, ['config', '--local', `${SECTION}.name`, 'spx records, feature lists and receipts']);
    changed.push(gitConfigFile(root));
  }
  return { changed, notes: [] };
}

export function uninstallMergeDriver({ root }: Project): SetupResult {
  const changed: string[] = [];
  const text = readExactText(join(root, ATTRIBUTES), ATTRIBUTES) ?? '';
  const isOurs = (line: string): boolean => line === HEADING || /^(".*"|\S+) merge=spx$/.test(line);
  const rest = text
    .split(/(?<=\n)/)
    .filter((line) => !isOurs(line.trimEnd()))
    .join('');
  if (rest !== text) {
    if (rest === '') rmSync(join(root, ATTRIBUTES));
    else writeAtomic(join(root, ATTRIBUTES), rest);
    changed.push(ATTRIBUTES);
  }

  // Another project of the repository may still use the driver.
  const search = ['grep', '--quiet', '--untracked', ATTRIBUTE, '--', `:(top,glob)**/${ATTRIBUTES}`];
  if (registeredCommand(root) !== undefined && tryGit(root, search) === undefined) {
    git(root, ['config', '--local', '--remove-section', SECTION]);
    changed.push(gitConfigFile(root));
  }
  return { changed, notes: [] };
}

/** All the usual names, since a list may be created later. The driver merges other JSON as git would. */
function patternsOf(project: Project): string[] {
  const names = [...new Set(LIST_NAMES.map(lastName))];
  const list = locateList(project);
  const isUnusual = list !== undefined && !names.includes(lastName(list)) && !isWithin('..', list);
  return [
    RECORD_FILE,
    ...names,
    ...(isUnusual ? [literalPattern(list)] : []),
    '**/*.receipts/*.json',
    PROGRESS_LOG,
  ];
}

function literalPattern(file: string): string {
  const pattern = `/${file.replace(/[*?[\\]/g, '\\$&')}`;
  return /[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern;
}

/**
 * Git runs this at the top of the checkout, and takes exit 0 to mean that %A holds the merge. So an spx counts
 * only if it says what it did. The bare name `spx` is not tried, as another package has a program of that name.
 * With no spx to be had, the file is merged as text and the merge stops for a person to look.
 */
function driverCommand(prefix: string): string {
  const quote = (word: string): string => shellQuote(word).replaceAll('%', '%%');
  const [node, script] = [quote(process.execPath), quote(builtFile('spx.cjs'))];
  const installs = [...new Set([`./${prefix}${LOCAL_BIN}`, `./${LOCAL_BIN}`, 'spx-ledger'])];
  return [
    'try() { command -v "$1" >/dev/null && case $("$@" merge-driver -- %O %A %B %L %P) in merged) exit 0;; conflict) exit 1;; esac; }',
    `test -f ${script} && try ${node} ${script}`,
    ...installs.map((program) => `try ${quote(program)}`),
    'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B',
    'echo "spx could not be run, so this was merged as text and needs a look:" %P >&2',
    'exit 1',
  ].join('; ');
}

function registeredCommand(root: string): string | undefined {
  return tryGit(root, ['config', '--local', '--get', `${SECTION}.driver`])?.replace(/\n$/, '');
}

function gitConfigFile(root: string): string {
  return git(root, ['rev-parse', '--git-path', 'config']).trim();
}

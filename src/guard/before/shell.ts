/** Denies a command that plainly rewrites a protected file. Reads, queries and mere mentions go through. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isInside, isWithin, parentPath, relativePath } from '../../project/paths';
import { loadBaseline } from '../after/baseline';
import { type Place, placeOf, realPath } from '../place';
import { kindOf, type Scope } from '../protected';
import type { Objection } from '../rules/objection';
import { handsOff } from '../rules/wording';
import { namesSpx, type Site } from '../watch';
import { type Effect, effectsOf } from './shell-effects';
import { type Argument, simpleCommands, UNKNOWN } from './shell-syntax';

const NESTED_SHELLS = 5;

export function judgeCommand(
  site: Site,
  scope: Scope,
  cwd: string,
  line: string,
  depth: number = 0,
): Objection[] {
  const { root } = site;

  /** Whether the file is one that a command must not replace, whatever it would put there. */
  const isOffLimits = ({ file, kind }: Place): boolean => {
    // A first list, and settings without spx in them, are judged by their content after the call.
    if (kind === 'list') return file === scope.list;
    if (kind !== 'hooks') return true;
    return line.includes('disableAllHooks') || namesSpx(root, file);
  };
  const at = (path: string): Place[] => [placeOf(root, scope, path) ?? []].flat().filter(isOffLimits);
  const under = (path: string): Place[] => {
    if (!isFolder(path)) return [];
    const folder = isInside(realPath(path), root) ? '.' : relativePath(root, realPath(path));
    return Object.keys(loadBaseline(site)?.files ?? {})
      .filter((file) => isWithin(folder, file))
      .flatMap((file) => ({ file, kind: kindOf(scope, file) ?? 'local' }))
      .filter(isOffLimits);
  };

  const judge = (effect: Effect, folder: string): Objection[] => {
    if ('runs' in effect)
      return depth < NESTED_SHELLS ? judgeCommand(site, scope, folder, effect.runs, depth + 1) : [];
    if ('spx' in effect) return judgeSpx(effect.spx);
    const paths = (argument: Argument): string[] => expand(argument, folder);
    let places: Place[];
    if ('rewrites' in effect) {
      places = paths(effect.rewrites).flatMap(at);
    } else if ('removes' in effect) {
      const present = paths(effect.removes).filter((path) => existsSync(path));
      places = present.flatMap((path) => [...at(path), ...(effect.withContents ? under(path) : [])]);
    } else {
      const sources = effect.copies.flatMap(paths);
      const targets = paths(effect.to).flatMap((to) =>
        isFolder(to) ? sources.map((from) => join(to, basename(from))) : to,
      );
      // A node may move, with its record.
      const taken = sources.flatMap((path) => [
        ...at(path),
        ...under(path).filter(({ kind }) => kind !== 'record'),
      ]);
      places = [...targets.flatMap(at), ...(effect.moves ? taken : [])];
    }
    return places
      .slice(0, 1)
      .map(({ file, kind }) => handsOff(kind, kind === 'view' ? parentPath(file) : file));
  };

  return simpleCommands(line, cwd).flatMap(({ words, writesTo, cwd: folder }) =>
    [...writesTo.map((file) => ({ rewrites: file })), ...effectsOf(words)].flatMap((effect) =>
      judge(effect, folder),
    ),
  );
}

function judgeSpx(args: readonly string[]): Objection[] {
  const [command] = args.filter((arg) => !arg.startsWith('-'));
  const forPerson = (what: string, instead: string): Objection[] => [
    { file: '', reason: `Only a person may ${what}.`, instead },
  ];
  if (args.includes('--help') || args.includes('-h')) return [];
  if (command === 'uninstall')
    return forPerson("remove spx's hooks", 'Tell the person why they are in the way.');
  if (command !== 'record' || !args.includes('--prune')) return [];
  return forPerson(
    'drop recorded tests or cases with --prune',
    'Bring them back. If they should go, tell the person which and why, and give them the command.',
  );
}

/** The absolute paths that a word names. */
function expand({ text, isPattern }: Argument, cwd: string): string[] {
  const path = resolve(cwd, text);
  if (text === '' || text.startsWith('~') || text.includes(UNKNOWN) || path.includes(UNKNOWN)) return [];
  if (!isPattern) return [path];
  return text.split('/').reduce(
    (folders, name) =>
      folders.flatMap((folder) => {
        if (!/[*?[{]/.test(name)) return join(folder, name);
        const names = isFolder(folder) ? readdirSync(folder) : [];
        return names.filter((entry) => picomatch.isMatch(entry, name)).map((entry) => join(folder, entry));
      }),
    [text.startsWith('/') ? '/' : cwd],
  );
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

import { realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { asPath, type Caller, runnerPackageOf } from './callers';
import type { Access, Inode, Making } from './events';
import type { Log } from './log';

const realpath = realpathSync.native;
const cwd = process.cwd.bind(process);

/** By scope and path: the file's change time when a call set out to replace it, or `true` once that has moved. */
const replacements = new Map<string, number | true>();

/** By scope and path: what was there before the first call that appended to it. */
const appendedTo = new Map<string, Inode>();

/** The absolute form of a path argument, or `undefined` for a descriptor or anything else. */
export function pathOf(argument: unknown): string | undefined {
  if (typeof argument === 'string') return resolve(cwd(), argument);
  if (ArrayBuffer.isView(argument)) return pathOf(Buffer.from(argument as Uint8Array).toString());
  const href = (argument as { href?: unknown } | null | undefined)?.href;
  return typeof href === 'string' && href.startsWith('file:') ? asPath(href) : undefined;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function inodeOf(path: string): Inode {
  return statsOf(path)?.ino ?? 0;
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() ?? false;
}

export function noteReplacing(scope: string, path: string): void {
  if (!isReplaced(scope, path)) replacements.set(`${scope} ${path}`, statsOf(path)?.ctimeMs ?? 0);
}

/** A log that is only added to is no input. What it held matters once it is read. */
export function noteAppending(scope: string, path: string): void {
  const key = `${scope} ${path}`;
  if (!isReplaced(scope, path) && !appendedTo.has(key)) appendedTo.set(key, inodeOf(path));
}

/** What a scope reads back from its own file is no input. A call that failed to replace it is forgotten here. */
function isReplaced(scope: string, path: string): boolean {
  const key = `${scope} ${path}`;
  const before = replacements.get(key);
  if (typeof before !== 'number') return before ?? false;
  if (before === (statsOf(path)?.ctimeMs ?? 0)) replacements.delete(key);
  else replacements.set(key, true);
  return replacements.has(key);
}

/** With links resolved as far as the path exists. */
export function realPathOf(path: string): string {
  if (inodeOf(path) !== 0) return realpath(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}

export function noteAccess(log: Log, access: Access, path: string, caller: Caller): void {
  const scope = log.scopeFor(caller.file);
  if (isReplaced(scope, path) || !log.isFirst(scope, `${access} ${caller.isRunner} ${path}`)) return;
  const inode = inodeOf(path);
  if (caller.isRunner) return log.add([access, path, inode, 1], scope);
  if (appendedTo.get(`${scope} ${path}`) === 0) log.add(['probe', path, 0], scope);
  log.add([access, path, inode], scope);
  // A link in a temporary folder can lead back into the project.
  log.add([access, realPathOf(path), inode], scope);
}

export function noteMade(log: Log, type: Making, path: string, scope: string): void {
  log.add([type, path], scope);
  // A module loader will come across it under its real name.
  log.add([type, join(realPathOf(dirname(path)), basename(path))], scope);
}

export function noteModule(log: Log, path: string, scope: string = log.base): void {
  // A runner's hundreds of files are summed up by its version.
  const runnerPackage = runnerPackageOf(path);
  const [type, file] = runnerPackage
    ? (['read', `${runnerPackage}/package.json`] as const)
    : (['module', path] as const);
  if (!runnerPackage) log.modules.add(path);
  if (log.isFirst(scope, `load ${file}`)) log.add([type, file, inodeOf(file)], scope);
}

import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { asPath, type Caller, runnerPackageOf } from './callers';
import type { Access, Inode, Making } from './events';
import type { Log } from './log';

const real = {
  statSync,
  basename,
  dirname,
  join,
  resolve,
  realpath: realpathSync.native,
  cwd: process.cwd.bind(process),
};

/** The absolute form of a path argument, or `undefined` for a descriptor or anything else. */
export function pathOf(argument: unknown): string | undefined {
  if (typeof argument === 'string') return real.resolve(real.cwd(), argument);
  if (ArrayBuffer.isView(argument)) return pathOf(Buffer.from(argument as Uint8Array).toString());
  const href = (argument as { href?: unknown } | null | undefined)?.href;
  return typeof href === 'string' && href.startsWith('file:') ? asPath(href) : undefined;
}

export function inodeOf(path: string): Inode {
  try {
    return real.statSync(path, { throwIfNoEntry: false })?.ino ?? 0;
  } catch {
    return 0;
  }
}

/** With links resolved as far as the path exists. */
export function realPathOf(path: string): string {
  if (inodeOf(path) !== 0) return real.realpath(path);
  return real.dirname(path) === path ? path : real.join(realPathOf(real.dirname(path)), real.basename(path));
}

export function noteAccess(log: Log, access: Access, path: string, caller: Caller): void {
  const scope = log.scopeFor(caller.file);
  if (log.has(scope, `replaced ${path}`) || !log.isFirst(scope, `${access} ${caller.isRunner} ${path}`))
    return;
  const inode = inodeOf(path);
  if (caller.isRunner) return log.add([access, path, inode, 1], scope);
  log.add([access, path, inode], scope);
  // A link in a temporary folder can lead back into the project.
  log.add([access, realPathOf(path), inode], scope);
}

export function noteMade(log: Log, type: Making, path: string, scope: string): void {
  log.add([type, path], scope);
  // A module loader will come across it under its real name.
  log.add([type, real.join(realPathOf(real.dirname(path)), real.basename(path))], scope);
}

export function noteModule(log: Log, path: string, scope: string = log.base): void {
  // A runner's hundreds of files are summed up by its version.
  const runnerPackage = runnerPackageOf(path);
  const [type, file] = runnerPackage
    ? (['read', `${runnerPackage}/package.json`] as const)
    : (['module', path] as const);
  if (log.isFirst(scope, `load ${file}`)) log.add([type, file, inodeOf(file)], scope);
}

import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { asPath, type Caller, runnerPackageOf } from './callers';
import type { Access, Inode } from './events';
import type { Log } from './log';

const real = { statSync, realpath: realpathSync.native, resolve, cwd: process.cwd.bind(process) };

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

export function noteAccess(log: Log, access: Access, path: string, caller: Caller): void {
  const scope = log.scopeFor(caller.file);
  if (log.has(scope, `replaced ${path}`) || !log.isFirst(scope, `${access} ${caller.isRunner} ${path}`))
    return;
  const inode = inodeOf(path);
  if (caller.isRunner) return log.add([access, path, inode, 1], scope);
  log.add([access, path, inode], scope);
  // A link in a temporary folder can lead back into the project.
  if (inode !== 0) log.add([access, real.realpath(path), inode], scope);
}

export function noteMade(log: Log, type: 'made' | 'made-temporary', path: string, scope: string): void {
  log.add([type, path], scope);
  // A module loader will come across it under its real name.
  if (inodeOf(dirname(path)) !== 0)
    log.add([type, `${real.realpath(dirname(path))}/${basename(path)}`], scope);
}

export function noteModule(log: Log, path: string, scope: string = log.base): void {
  // A runner's hundreds of files are summed up by its version.
  const runnerPackage = runnerPackageOf(path);
  const [type, file] = runnerPackage
    ? (['read', `${runnerPackage}/package.json`] as const)
    : (['module', path] as const);
  if (log.isFirst(scope, `load ${file}`)) log.add([type, file, inodeOf(file)], scope);
}

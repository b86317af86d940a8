import { isAbsolute, relative, sep } from 'node:path';

export function toPosix(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** The form in which spx stores and prints paths: relative, with forward slashes, and `.` for the root. */
export function relativePath(root: string, absolute: string): string {
  return toPosix(relative(root, absolute)) || '.';
}

export function isInside(folder: string, absolute: string): boolean {
  const path = relative(folder, absolute);
  return path !== '..' && !path.startsWith(`..${sep}`) && !isAbsolute(path);
}

/** Joins stored paths. Unlike `path.join` it does not normalise, which matters in loops over every node. */
export function childPath(folder: string, name: string): string {
  return folder === '.' ? name : `${folder}/${name}`;
}

/** Orders by code unit. Locale order differs between machines, and spx hashes and commits what it sorts. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

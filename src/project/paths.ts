import { isAbsolute, relative } from 'node:path';

/** The form in which spx stores and prints paths: relative, and `.` for the root. */
export function relativePath(root: string, absolute: string): string {
  return relative(root, absolute) || '.';
}

/** The full path of a stored one. Unlike `path.resolve` it does not normalise. */
export function absolutePath(root: string, path: string): string {
  return path.startsWith('/') ? path : `${root}/${path}`;
}

export function isInside(folder: string, absolute: string): boolean {
  const path = relative(folder, absolute);
  return path !== '..' && !path.startsWith('../') && !isAbsolute(path);
}

/** Joins stored paths. Unlike `path.join` it does not normalise, which matters in loops over every node. */
export function childPath(folder: string, name: string): string {
  return folder === '.' ? name : `${folder}/${name}`;
}

/** Orders by code unit. Locale order differs between machines, and spx hashes and commits what it sorts. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The folder of a stored path. */
export function parentPath(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash === -1 ? '.' : path.slice(0, slash) || '/';
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether a stored path is `folder` or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** A stored folder and those above it, up to the root. */
export function foldersUpwards(folder: string): string[] {
  return folder === '.' || folder === '/' ? [folder] : [folder, ...foldersUpwards(parentPath(folder))];
}

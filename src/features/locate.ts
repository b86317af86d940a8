/** Where the list and its companions are. Hooks load this on every call, so it reads no file. */
import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { childPath, relativePath } from '../project/paths';
import type { Project } from '../project/project';

/** The first of these that exists is the list, unless the config or `--list` names one. */
export const LIST_NAMES = [
  'tests.json',
  'generated-app/tests.json',
  'feature_list.json',
  'features.json',
  'prd.json',
] as const;
export const PROGRESS_LOG = 'claude-progress.txt';
export const SCREENSHOTS = 'screenshots';
/** The folder that holds a file for each image that was viewed. */
export const VIEWS = '.spx/features/views';
/** The name to give `withLock` around any change to the list, its receipts or its log. */
export const FEATURES_LOCK = 'features';

export interface ListOption {
  /** The list, absolute or relative to the root. Default: the config's, or the first of the usual names. */
  list?: string | undefined;
}

/** The list's path relative to the root. One that is named is returned even if it does not exist. */
export function locateList({ root, config }: Project, { list }: ListOption = {}): string | undefined {
  const named = list ?? config.features?.list;
  if (named !== undefined) return relativePath(root, resolve(root, named));
  return LIST_NAMES.find((name) => existsSync(join(root, name)));
}

/** `tests.json` has its receipts in `tests.receipts/`, so two lists never share one. */
export function receiptsFolder(listFile: string): string {
  return `${listFile.replace(/\.json$/, '')}.receipts`;
}

/** The log that exists beside the list or at the root. A new one goes beside the list. */
export function progressLog(root: string, listFile: string): string {
  const places = besideListOrAtRoot(listFile, PROGRESS_LOG);
  return places.find((file) => existsSync(join(root, file))) ?? places[0];
}

/** The places where a companion of the list may be, the preferred one first. */
export function besideListOrAtRoot(listFile: string, name: string): [string, ...string[]] {
  const beside = childPath(posix.dirname(listFile), name);
  return beside === name ? [name] : [beside, name];
}

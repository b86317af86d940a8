/** What the project claimed at the merge base. Nothing here comes from the branch. */
import { join } from 'node:path';
import type { FeatureList } from '../features/list/model';
import { NOT_A_LIST } from '../features/list/parse';
import { LIST_NAMES, locateList } from '../features/locate';
import { attempt, unlessRefusal } from '../guard/rules/attempt';
import { listIn, readAsList } from '../guard/rules/list';
import { type Config, parseConfig } from '../project/config/schema';
import { SpxError } from '../project/errors';
import { git } from '../project/git';
import { childPath, foldersUpwards, relativePath } from '../project/paths';
import { CONFIG_FILE, NODE_NAME, SPEC_FOLDER } from '../project/root';
import { discover, type FoundNode, withDescendants } from '../tree/discover';
import { CommitListing } from './commit-listing';

export interface Base {
  files: CommitListing;
  /** `undefined` if it cannot be read. */
  config: Config | undefined;
  list: FeatureList | undefined;
  /** `undefined` if there was no tree. */
  nodes: FoundNode[] | undefined;
}

/** How many versions back a broken list is looked for. */
const VERSIONS_TRIED = 20;

/** `standIn` locates the claims where the base's own config cannot be read. */
export async function readBase(root: string, commit: string, standIn: Config, list?: string): Promise<Base> {
  const files = new CommitListing(root, commit);
  const config = attempt(() => parseConfig(files.read(CONFIG_FILE) ?? ''));
  const layout = await discover(config ?? standIn, files).catch(unlessRefusal);
  const named = list ?? (config ?? standIn).features?.list;
  const names =
    named === undefined ? LIST_NAMES : [locateList({ root, config: {} }, { list: named }) as string];
  return { files, config, list: firstList(files, names), nodes: layout && withDescendants(layout.roots) };
}

function firstList(files: CommitListing, names: readonly string[]): FeatureList | undefined {
  for (const file of names) {
    const list = readAsList(file, files.read(file) ?? null);
    if (list instanceof SpxError) return list.code === NOT_A_LIST ? undefined : lastSoundList(files, file);
    if (list) return list;
  }
  return undefined;
}

/** A branch that mends a broken list is compared with the list as it last was, not with nothing. */
function lastSoundList(files: CommitListing, file: string): FeatureList | undefined {
  const history = [
    'rev-list',
    '--first-parent',
    `-${VERSIONS_TRIED}`,
    files.commit,
    '--',
    `:(literal)${file}`,
  ];
  for (const commit of git(files.root, history).match(/\w+/g) ?? []) {
    const list = listIn(file, files.read(file, commit) ?? null);
    if (list) return list;
  }
  return undefined;
}

/** The root that spx would have found from `cwd` in that commit. A branch moves it by adding or deleting a config. */
export function rootAt(top: string, commit: string, cwd: string): string {
  const folders = foldersUpwards(relativePath(top, cwd)).slice(0, -1);
  if (folders.length === 0) return top;
  const markers = folders.flatMap((folder) => [`${folder}/${CONFIG_FILE}`, `${folder}/${SPEC_FOLDER}/`]);
  const found = git(top, [
    '--literal-pathspecs',
    'ls-tree',
    '-z',
    '--name-only',
    commit,
    '--',
    ...markers,
  ]).split('\0');
  const isRoot = (folder: string): boolean => {
    const tree = `${childPath(folder, SPEC_FOLDER)}/`;
    const isNode = (path: string): boolean =>
      path.startsWith(tree) && NODE_NAME.test(path.slice(tree.length));
    return found.includes(`${folder}/${CONFIG_FILE}`) || found.some(isNode);
  };
  return join(top, folders.find(isRoot) ?? '.');
}

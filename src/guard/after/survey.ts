/** Finds and reads the protected files as they are on disk. */
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIST_NAMES, locateList, receiptsFolder, VIEWS } from '../../features/locate';
import type { Config } from '../../project/config/schema';
import { readText, unlessMissing } from '../../project/files';
import { Listing } from '../../project/listing';
import { childPath } from '../../project/paths';
import type { Project } from '../../project/project';
import { CONFIG_FILE, RECORD_FILE } from '../../project/root';
import { STATE_FILE } from '../../scenarios/state/path';
import { discover, treeFolder, withDescendants } from '../../tree/discover';
import { nearestExisting } from '../place';
import { HOOK_FILES, type Scope, type Text } from '../protected';
import { attempt, unlessRefusal } from '../rules/attempt';
import { signatureOf } from '../watch';

/** The text of a path that holds a folder, a device or a file too large to read. */
export const UNREADABLE = '\0unreadable';

export interface Reading {
  text: Text;
  signature: string;
  isLink: boolean;
}

export function readProtected(root: string, file: string): Reading {
  const path = join(root, file);
  // Taken first, so that a write during the read shows as another change.
  const signature = signatureOf(root, file);
  const isLink = unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink() ?? false;
  try {
    return { text: readText(path) ?? null, signature, isLink };
  } catch {
    return { text: UNREADABLE, signature, isLink };
  }
}

/** When a path last changed. A deletion, or a file that arrived with its folder, shows only on a folder. */
export function changedAt(root: string, file: string, isNew: boolean = false): number {
  const path = nearestExisting(join(root, file));
  const times = [lstatSync(path), statSync(path), ...(isNew ? [statSync(dirname(path))] : [])];
  return Math.max(...times.map(({ ctimeMs }) => ctimeMs));
}

export function scopeOf(project: Project, isList: (file: string) => boolean): Scope {
  const { config } = project;
  const found = locateList(project);
  const usual: readonly string[] = LIST_NAMES;
  const isNamed = found !== undefined && config.features?.list !== undefined;
  const folder = attempt(() => treeFolder(config));
  return {
    list: found !== undefined && isList(found) ? found : undefined,
    listNames: isNamed ? [found] : usual.slice(0, found === undefined ? undefined : usual.indexOf(found) + 1),
    tree: folder === undefined ? undefined : { folder, isSpec: config.tree?.nodes !== 'folders' },
  };
}

/** The folders of the tree's nodes. A record that is anywhere else claims nothing. */
export async function findNodes(root: string, config: Config): Promise<string[]> {
  const layout = await discover(config, new Listing(root)).catch(unlessRefusal);
  return withDescendants(layout?.roots ?? []).map(({ path }) => path);
}

/** The protected files that every project can have one of. */
export function singleFiles({ listNames }: Scope): string[] {
  return [...listNames, CONFIG_FILE, STATE_FILE, ...HOOK_FILES];
}

/** The folders in which a new file is a protected one. */
export function claimFolders({ listNames }: Scope): string[] {
  return [...listNames.map(receiptsFolder), VIEWS];
}

/** Every path that may hold a protected file. */
export function candidateFiles(root: string, scope: Scope, nodes: readonly string[]): string[] {
  const inFolders = claimFolders(scope).flatMap((folder) =>
    (unlessMissing(() => readdirSync(join(root, folder))) ?? [])
      .filter((name) => !name.startsWith('.') && (folder === VIEWS || name.endsWith('.json')))
      .map((name) => `${folder}/${name}`),
  );
  return [...singleFiles(scope), ...inFolders, ...nodes.map((node) => childPath(node, RECORD_FILE))];
}

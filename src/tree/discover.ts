/** Finds the nodes and their test files. Reads folders only. */
import { isAbsolute, posix } from 'node:path';
import { remember } from '../project/collections';
import type { Config } from '../project/config/schema';
import { SpxError } from '../project/errors';
import type { Matcher } from '../project/glob';
import type { Listing } from '../project/listing';
import { childPath, compareText, isWithin, lastName, parentPath } from '../project/paths';
import { CONFIG_FILE, NODE_NAME, RECORD_FILE, SPEC_FOLDER } from '../project/root';
import { testFileMatcher } from '../runners/names';

export interface FoundNode {
  path: string;
  /** The folder that its record's `file` entries are relative to. */
  testsFolder: string;
  /** Sorted paths, relative to the project root. */
  tests: string[];
  hasRecord: boolean;
  children: FoundNode[];
}

/** A folder that holds tests or records and is not a node, so that nothing in it can be run or checked. */
export interface Stray {
  path: string;
  reason: string;
  hasRecord: boolean;
}

export interface Layout {
  folder: string;
  roots: FoundNode[];
  strays: Stray[];
}

/** The folder that the tree is configured to be in. It need not exist. */
export function treeFolder({ tree }: Config): string {
  const folder = posix
    .normalize(tree?.root ?? (tree?.nodes === 'folders' ? '.' : SPEC_FOLDER))
    .replace(/\/$/, '');
  if (!isAbsolute(folder) && !isWithin('..', folder)) return folder;
  throw new SpxError('SPX_INVALID', 'tree.root must be a folder inside the project', { file: CONFIG_FILE });
}

/** The tree, or `undefined` in a project that has none. */
export async function discover(config: Config, listing: Listing): Promise<Layout | undefined> {
  const folder = treeFolder(config);
  if (!listing.entries(folder)) {
    if (config.tree?.root === undefined) return undefined;
    throw new SpxError('SPX_NO_TREE', `tree.root is "${folder}", and there is no such folder`, {
      file: CONFIG_FILE,
    });
  }
  const isTest = await testFileMatcher(config);
  const find = config.tree?.nodes === 'folders' ? findFolderNodes : findSpecNodes;
  return find(folder, listing, (path) => lastName(path) !== RECORD_FILE && isTest(path));
}

function findSpecNodes(top: string, listing: Listing, isTest: Matcher): Layout {
  const strays: Stray[] = [];
  const noteStray = (path: string, files: string[], fault: string): void => {
    const hasRecord = files.some((file) => lastName(file) === RECORD_FILE);
    if (hasRecord || files.some(isTest)) strays.push({ path, reason: fault, hasRecord });
  };
  const visit = (path: string): FoundNode => {
    const node: FoundNode = { path, testsFolder: `${path}/tests`, tests: [], hasRecord: false, children: [] };
    for (const [name, type] of listing.entries(path) ?? []) {
      const inner = childPath(path, name);
      if (name === RECORD_FILE && path !== top) node.hasRecord = true;
      else if (type === 'link' && leadsToFolder(inner, listing))
        noteStray(inner, listing.filesUnder(inner), IS_LINK);
      else if (type !== 'folder') noteStray(inner, [inner], OUTSIDE_TESTS);
      else if (name === 'tests' && path !== top) node.tests = listing.filesUnder(inner).filter(isTest).sort();
      else if (NODE_NAME.test(name)) node.children.push(visit(inner));
      else if (!/^(\.|node_modules$)/.test(name)) noteStray(inner, listing.filesUnder(inner), NOT_A_NODE);
    }
    node.children.sort((a, b) => compareNodeNames(lastName(a.path), lastName(b.path)));
    return node;
  };
  return { folder: top, roots: visit(top).children, strays };
}

const NOT_A_NODE = 'holds tests but is not a node. Name it {index}-{slug}.{type}, such as 20-login.story';
const OUTSIDE_TESTS = "is in no node's tests/ folder. Move it into one";
const IS_LINK = 'is a symbolic link, which spx does not follow. Make it a real folder';

function leadsToFolder(link: string, listing: Listing): boolean {
  return listing.stat(link)?.isDirectory() ?? false;
}

/** By index as a list of numbers (20, 20.54, 21, 100), then by name. */
export function compareNodeNames(a: string, b: string): number {
  const quick = parseInt(a) - parseInt(b);
  if (quick) return quick;
  const [first, second] = [indexOf(a), indexOf(b)];
  for (let i = 0; i < first.length || i < second.length; i++) {
    const difference = Number(first[i] ?? -1) - Number(second[i] ?? -1);
    if (difference) return difference;
  }
  return compareText(a, b);
}

function indexOf(name: string): string[] {
  return NODE_NAME.exec(name)?.[1]?.split('.') ?? [];
}

function findFolderNodes(top: string, listing: Listing, isTest: Matcher): Layout {
  const nodes = new Map<string, FoundNode>();
  const nodeAt = (path: string): FoundNode =>
    remember(nodes, path, () => {
      const node: FoundNode = { path, testsFolder: path, tests: [], hasRecord: false, children: [] };
      if (path !== top) nodeAt(parentPath(path)).children.push(node);
      return node;
    });
  const files = listing.projectFiles().filter((file) => isWithin(top, file));
  // A folder with a config of its own is another project, with its own tree.
  const others = files.filter((file) => file.endsWith(`/${CONFIG_FILE}`)).map(parentPath);
  for (const file of files) {
    const isRecord = lastName(file) === RECORD_FILE;
    if ((!isRecord && !isTest(file)) || others.some((other) => isWithin(other, file))) continue;
    const node = nodeAt(parentPath(file));
    if (!isRecord) node.tests.push(file);
  }
  for (const node of nodes.values()) {
    // Asked of the disk, because git does not list a record that it was told to ignore.
    node.hasRecord = listing.entries(node.path)?.some(([name]) => name === RECORD_FILE) ?? false;
    node.children.sort((a, b) => compareText(a.path, b.path));
  }
  const root = nodes.get(top);
  return { folder: top, roots: root ? [root] : [], strays: [] };
}

/** The nodes and all below them, each before its children. */
export function withDescendants<Node extends { children: Node[] }>(
  nodes: readonly Node[],
  found: Node[] = [],
): Node[] {
  for (const node of nodes) {
    found.push(node);
    withDescendants(node.children, found);
  }
  return found;
}

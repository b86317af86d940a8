/** Reads the part of the tree that a command is about: its records, and the ids of its test files. */
import { readFileSync } from 'node:fs';
import { errorCode, errorMessage, SpxError } from '../project/errors';
import { exactText } from '../project/files';
import { blobId } from '../project/hash';
import { LIMITS } from '../project/limits';
import { Listing } from '../project/listing';
import { childPath, foldersUpwards, isWithin, parentPath } from '../project/paths';
import type { Project } from '../project/project';
import { RECORD_FILE } from '../project/root';
import { discover, type FoundNode, type Stray, withDescendants } from './discover';
import { readWrittenForm, type TestRecord } from './record-format';
import { select, type TargetOptions } from './targets';

export interface TreeNode {
  path: string;
  testsFolder: string;
  /** The blob id of each test file, by its path. */
  tests: Map<string, string>;
  record?: TestRecord | undefined;
  recordBlob?: string | undefined;
  /** Its record holds conflict markers, and `record` is the union of both sides. */
  isConflicted?: boolean;
  strays: Stray[];
  children: TreeNode[];
}

export interface Tree {
  listing: Listing;
  isAll: boolean;
  targets: { node: TreeNode; file?: string | undefined }[];
  /** The targets that are not below another target. */
  tops: TreeNode[];
  /** The targets and all below them, each before its children. */
  nodes: TreeNode[];
  strays: Stray[];
}

export interface LoadOptions extends TargetOptions {
  /** Reads a conflicted record as the union of its sides, for a command that will rewrite it. */
  mendsConflicts?: boolean;
  listing?: Listing | undefined;
}

export function recordPath(node: { path: string }): string {
  return childPath(node.path, RECORD_FILE);
}

export function noTreeError(): SpxError {
  return new SpxError('SPX_NO_TREE', 'this project has no spec tree', {
    hint: 'Run "spx init" to use the folders that hold your tests, or create spx/.',
  });
}

export async function loadTree(project: Project, options: LoadOptions): Promise<Tree> {
  const tree = await loadTreeIfAny(project, options);
  if (!tree) throw noTreeError();
  return tree;
}

export async function loadTreeIfAny(
  { root, config }: Project,
  options: LoadOptions,
): Promise<Tree | undefined> {
  const listing = options.listing ?? new Listing(root);
  const layout = await discover(config, listing);
  if (!layout) return undefined;
  const { targets, isAll } = select(root, layout, options);

  const loaded = new Map<FoundNode, TreeNode>();
  const inOtherForms: TreeNode[] = [];
  const derive = <Value>(what: string, file: string, from: (content: string | Buffer) => Value): Value =>
    listing.cache.get(`${what} ${file}`, listing.stat(file), () => from(readContent(root, file)));
  const load = (found: FoundNode): TreeNode => {
    const known = loaded.get(found);
    if (known) return known;
    const { path, testsFolder } = found;
    const tests = new Map<string, string>();
    for (const file of found.tests) tests.set(file, derive('blob', file, blobId));
    const { record, recordBlob } = found.hasRecord
      ? derive('record', recordPath(found), readRecord)
      : NO_RECORD;
    const strays = layout.strays.filter((stray) => parentPath(stray.path) === path);
    const node = { path, testsFolder, tests, record, recordBlob, strays, children: found.children.map(load) };
    if (found.hasRecord && !record) inOtherForms.push(node);
    loaded.set(found, node);
    return node;
  };
  const loadedTargets = targets.map(({ node, file }) => ({ node: load(node), file }));
  if (inOtherForms.length > 0) await parseOtherForms(listing, inOtherForms, options.mendsConflicts ?? false);

  const targeted = new Map(loadedTargets.map(({ node }) => [node.path, node]));
  const isTop = ({ path }: TreeNode): boolean =>
    !foldersUpwards(path)
      .slice(1)
      .some((above) => targeted.has(above));
  const tops = [...targeted.values()].filter(isTop);
  const strays = layout.strays.filter((stray) => isAll || tops.some((top) => isWithin(top.path, stray.path)));
  return { listing, isAll, targets: loadedTargets, tops, nodes: withDescendants(tops), strays };
}

type ReadRecord = Pick<TreeNode, 'record' | 'recordBlob'>;

const NO_RECORD: ReadRecord = {};

function readRecord(content: string | Buffer): ReadRecord {
  return {
    record: typeof content === 'string' ? readWrittenForm(content.replaceAll('\r\n', '\n')) : undefined,
    recordBlob: blobId(content),
  };
}

async function parseOtherForms(listing: Listing, nodes: TreeNode[], mendsConflicts: boolean): Promise<void> {
  const { parseConflictedRecord, parseRecord } = await import('./record-file');
  for (const node of nodes) {
    const file = recordPath(node);
    const text = (): string => exactText(Buffer.from(readContent(listing.root, file)), file);
    try {
      node.record = listing.cache.get(`yaml ${file}`, listing.stat(file), () => parseRecord(text(), file));
    } catch (error) {
      if (!mendsConflicts || errorCode(error) !== 'SPX_CONFLICT') throw error;
      node.record = parseConflictedRecord(text(), file);
      node.isConflicted = true;
    }
  }
}

/** Text where that loses nothing, since Node reads and hashes text in half the time. Otherwise bytes. */
function readContent(root: string, file: string): string | Buffer {
  try {
    const text = readFileSync(`${root}/${file}`, 'utf8');
    if (text.length > LIMITS.fileBytes) throw new Error('it is too large');
    return text.includes('\uFFFD') ? readFileSync(`${root}/${file}`) : text;
  } catch (error) {
    const cause = errorMessage(error).replace(/, (open|read).*/s, '');
    throw new SpxError('SPX_UNREADABLE', `cannot be read: ${cause}`, { file, hint: 'Repair or remove it.' });
  }
}

/** Reads the records and tests of both sides for the rules. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt } from '../guard/rules/attempt';
import { git } from '../project/git';
import { blobId } from '../project/hash';
import { childPath } from '../project/paths';
import { recordPath, type Tree, type TreeNode } from '../tree/load';
import { parseConflictedRecord } from '../tree/record-file';
import type { TestRecord } from '../tree/record-format';
import type { Base } from './base';
import { judgeCheckFiles } from './check-files';
import type { Violation } from './findings';
import { type Claimed, judgeTests, type RecordsJudgement } from './record-rules';

/** `tree` is found by the branch's config, since that decides what is checked once the branch is merged. */
export function judgeRecords(root: string, base: Base, tree: Tree | undefined): RecordsJudgement {
  const nodes = tree?.nodes ?? [];
  const testBlobs = new Map(nodes.flatMap((node) => [...node.tests]));
  const after = nodes.flatMap((node) => claimsOf(node, node.record, (file) => node.tests.get(file)));
  let renames: Map<string, string> | undefined;
  const before = baseClaims(base, nodes, testBlobs);
  const judgement = judgeTests(before, after, {
    renamed: (file) => (renames ??= renamesSince(root, base.files.commit)).get(file),
    whyGone(file) {
      if (testBlobs.has(file)) return 'is no longer in a record';
      return existsSync(join(root, file)) ? 'is no longer part of the tree' : 'was deleted';
    },
  });
  const used = judgeCheckFiles(root, base, {
    blobs: testBlobs,
    recorded: new Set(before.map(({ file }) => file)),
  });
  return {
    violations: [...judgement.violations, ...droppedParents(base, nodes), ...used.violations],
    review: [...judgement.review, ...used.review],
    suspects: judgement.suspects,
  };
}

function claimsOf(
  node: { path: string; testsFolder: string },
  record: TestRecord | undefined,
  blobOf: (file: string) => string | undefined,
): Claimed[] {
  return (record?.tests ?? []).map((entry) => {
    const file = childPath(node.testsFolder, entry.file);
    return { file, record: recordPath(node), entry, blob: blobOf(file) };
  });
}

/** Only what differs from the working tree is read from git. */
function baseClaims(
  { files, nodes = [] }: Base,
  present: TreeNode[],
  testBlobs: Map<string, string>,
): Claimed[] {
  const recorded = nodes.filter((node) => node.hasRecord);
  const unchanged = new Map(present.map((node) => [node.recordBlob, node.record]));
  const texts = files.readAll([
    ...recorded.map(recordPath).filter((file) => !unchanged.has(files.blobOf(file))),
    ...recorded.flatMap(({ tests }) => tests).filter((file) => files.blobOf(file) !== testBlobs.get(file)),
  ]);
  // Git's own id is not spx's for a file that is committed with CRLF, nor in a SHA-256 repository.
  const blobOf = (file: string): string | undefined => {
    const text = texts.get(file);
    return text === undefined || text.includes('\uFFFD') ? files.blobOf(file) : blobId(text);
  };
  return recorded.flatMap((node) => {
    const [file, tests] = [recordPath(node), new Set(node.tests)];
    const text = texts.get(file);
    const record =
      text === undefined
        ? unchanged.get(files.blobOf(file))
        : (attempt(() => parseConflictedRecord(text, file)) ?? claimingAll(node));
    return claimsOf(node, record, (test) => (tests.has(test) ? blobOf(test) : undefined));
  });
}

/** Stands in for a record that cannot be read, so that mending it can drop no test unseen. */
function claimingAll({ tests, testsFolder }: { tests: string[]; testsFolder: string }): TestRecord {
  const names = tests.map((file) => posix.relative(testsFolder, file));
  return { tests: names.map((file) => ({ file, passed_at: '' })), descendants: [] };
}

/** A parent with no tests of its own still claims its children, and only its record can turn Stale. */
function droppedParents({ nodes = [] }: Base, present: TreeNode[]): Violation[] {
  const recorded = new Set(nodes.flatMap(({ path, hasRecord }) => (hasRecord ? path : [])));
  return present
    .filter((node) => recorded.has(node.path) && !node.record && node.children.some((child) => child.record))
    .map((node) => ({
      rule: 'test-dropped',
      file: recordPath(node),
      message: `The record of ${node.path} was deleted, so nothing vouches for its children together.`,
    }));
}

function renamesSince(root: string, commit: string): Map<string, string> {
  const diff = [
    'diff',
    '-z',
    '--relative',
    '--name-status',
    '--find-renames',
    '--diff-filter=R',
    commit,
    '--',
  ];
  const renames = git(root, diff).matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return new Map([...renames].map(([, from = '', to = '']) => [from, to]));
}

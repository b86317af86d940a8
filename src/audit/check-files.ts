/** A check is only as strict as the files that it runs, and a branch can edit those without touching the list. */
import { posix } from 'node:path';
import { evidenceKind, type Feature } from '../features/list/model';
import { groupBy } from '../project/collections';
import type { Config } from '../project/config/schema';
import { git } from '../project/git';
import { foldersUpwards } from '../project/paths';
import { SUITE_FOLDER } from '../scenarios/suite/find';
import type { Base } from './base';
import type { Judgement } from './findings';

export interface TestsNow {
  /** The id of each test file of the branch's tree. */
  blobs: ReadonlyMap<string, string>;
  /** The tests that the base had recorded. The rules for records judge those. */
  recorded: ReadonlySet<string>;
}

export function judgeCheckFiles(root: string, base: Base, tests: TestsNow): Judgement {
  const judgement: Judgement = { violations: [], review: [] };
  const uses = (base.list?.features ?? []).flatMap((feature) =>
    pathsNamedBy(feature, base.config).map((path) => ({ path: posix.join(path, '.'), feature })),
  );
  if (uses.length === 0) return judgement;
  const usesByPath = groupBy(uses, ({ path }) => path);

  const diff = [
    'diff',
    '-z',
    '--relative',
    '--name-only',
    '--no-renames',
    '--diff-filter=a',
    base.files.commit,
    '--',
  ];
  const changed = new Set(git(root, diff).split('\0').slice(0, -1));
  const baseTests = new Set(base.nodes?.flatMap((node) => node.tests));
  const arrivals = new Set([...tests.blobs].flatMap(([file, blob]) => (baseTests.has(file) ? [] : blob)));
  // A node stands for the tests below it, and a suite for its folder. A command's words stand for files alone.
  const userOf = (file: string): Feature | undefined =>
    foldersUpwards(file)
      .flatMap((path) => usesByPath.get(path) ?? [])
      .find(({ path, feature }) => {
        const kind = evidenceKind(feature);
        return kind === 'node' ? baseTests.has(file) : kind === 'scenario' || path === file;
      })?.feature;

  for (const file of new Set([...baseTests, ...changed])) {
    const user = userOf(file);
    if (!user || tests.recorded.has(file)) continue;
    const isGone =
      baseTests.has(file) && !tests.blobs.has(file) && !arrivals.has(base.files.blobOf(file) ?? '');
    if (isGone) {
      const message = `The check of ${user.id} no longer runs this test.`;
      judgement.violations.push({ rule: 'test-dropped', file, message });
    } else if (changed.has(file)) {
      judgement.review.push({ file, message: `The check of ${user.id} uses this file, which was changed.` });
    }
  }
  return judgement;
}

/** For a command, any word of it may be a path. */
function pathsNamedBy({ verify }: Feature, config: Config | undefined): string[] {
  if (!verify || 'url' in verify) return [];
  if ('node' in verify) return [verify.node];
  if ('run' in verify) return verify.run.match(/[^\s'";&|()<>=]+/g) ?? [];
  return [config?.scenarios?.suite ?? SUITE_FOLDER];
}

import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ListOption } from '../features/locate';
import { parseConfig } from '../project/config/schema';
import { errorCode } from '../project/errors';
import { readText } from '../project/files';
import { git } from '../project/git';
import { relativePath } from '../project/paths';
import type { Project } from '../project/project';
import { CONFIG_FILE } from '../project/root';
import { loadTreeIfAny } from '../tree/load';
import { type Base, readBase, rootAt } from './base';
import { type AuditFinding, type Judgement, type Remark, settle } from './findings';
import { judgeLists } from './lists';
import { findMergeBase } from './merge-base';
import { judgeRecords } from './records';
import { committedLocalState, judgeConfig, weakenedHooks } from './setup';

export interface AuditOptions extends ListOption {
  /** The branch or commit that this one will be merged into. */
  base: string;
  /** Passes removed and reworded entries, dropped tests and cases, and loosened config. */
  accept?: boolean | undefined;
  /** Leaves out the checks of passes that the branch did not touch. */
  newOnly?: boolean | undefined;
  /** The folder from which the project was found. Default: its root. */
  cwd?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface AuditResult {
  ok: boolean;
  /** As given. */
  base: string;
  mergeBase: string;
  /** The project root, relative to the top of the repository. All other paths are relative to this. */
  folder: string;
  findings: AuditFinding[];
  review: Remark[];
  /** The ids of the passes that the branch made or renewed, and that hold. */
  passes: string[];
  /** How many feature checks and recorded test files were run again. */
  rerun: { checks: number; tests: number };
}

type Audited = Judgement & Pick<AuditResult, 'passes' | 'rerun'>;

/** Judges all that differs between the merge base and the working tree. It changes nothing that git sees. */
export async function audit({ root }: Pick<Project, 'root'>, options: AuditOptions): Promise<AuditResult> {
  const mergeBase = findMergeBase(root, options.base);
  const top = realpathSync.native(git(root, ['rev-parse', '--show-toplevel']).slice(0, -1));
  const formerRoot = rootAt(top, mergeBase, realpathSync.native(options.cwd ?? root));

  // Every file is judged before any of the branch's code runs, since that code could rewrite them.
  const plans = [await judgeProject(root, mergeBase, options)];
  if (formerRoot !== root) plans.push(await judgeFormerProject(root, formerRoot, mergeBase, options));
  const parts: Audited[] = [];
  for (const plan of plans) parts.push(await plan());

  const findings = settle(
    parts.flatMap(({ violations }) => violations),
    options.accept ?? false,
  );
  const total = (kind: keyof Audited['rerun']): number =>
    parts.reduce((sum, { rerun }) => sum + rerun[kind], 0);
  return {
    ok: findings.every(({ accepted }) => accepted),
    base: options.base,
    mergeBase,
    folder: relativePath(top, root),
    findings,
    review: parts.flatMap(({ review }) => review),
    passes: parts.flatMap(({ passes }) => passes),
    rerun: { checks: total('checks'), tests: total('tests') },
  };
}

/** Reads and judges the files now, and gives the step that runs the checks. */
async function judgeProject(
  root: string,
  mergeBase: string,
  { list, accept, newOnly, signal }: AuditOptions,
  known?: Base,
): Promise<() => Promise<Audited>> {
  // Parsed afresh: the copy that spx keeps under `.spx/` could be the branch's own work.
  const project = { root, config: parseConfig(readText(join(root, CONFIG_FILE), CONFIG_FILE) ?? '') };
  const base = known ?? (await readBase(root, mergeBase, project.config, list));
  const tree = await loadTreeIfAny(project, {}).catch((error: unknown) => {
    // A tree that was deleted whole has dropped its tests. Anything else is bad input.
    if (errorCode(error) === 'SPX_NO_TREE' && base.nodes) return undefined;
    throw error;
  });
  const config = judgeConfig(project, base);
  const lists = judgeLists(project, base, list);
  const records = judgeRecords(root, base, tree);
  const setup = { violations: [...committedLocalState(root), ...weakenedHooks(root, base)], review: [] };

  return async () => {
    // The branch's config counts only where it asks for no less, or a maintainer has accepted it.
    const judging =
      config.violations.length === 0 || accept ? project : { root, config: base.config ?? project.config };
    const claims = lists.claims.filter(({ feature, isTouched }) => feature.verify && (isTouched || !newOnly));
    const { rerunChecks, rerunTests } = await import('./rerun');
    const tests = await rerunTests(judging, tree, records.suspects, signal);
    const checks = await rerunChecks(judging, claims, signal);
    const judgements = [lists, checks, tests, records, config, setup];
    const failed = new Set(checks.violations.map(({ id }) => id));
    return {
      violations: judgements.flatMap(({ violations }) => violations),
      review: judgements.flatMap(({ review }) => review),
      passes: lists.proven.filter((id) => !failed.has(id)),
      rerun: { checks: checks.ran, tests: tests.ran },
    };
  };
}

/** A branch must not escape the claims of the base by making the same command find another project. */
async function judgeFormerProject(
  root: string,
  formerRoot: string,
  mergeBase: string,
  options: AuditOptions,
): Promise<() => Promise<Audited>> {
  const base = await readBase(formerRoot, mergeBase, {});
  if (!base.list && !base.nodes?.some(({ hasRecord }) => hasRecord))
    return async () => ({ violations: [], review: [], passes: [], rerun: { checks: 0, tests: 0 } });
  const plan = await judgeProject(formerRoot, mergeBase, { ...options, list: undefined }, base);
  const fromRoot = <Item extends Remark>(item: Item): Item => ({
    ...item,
    file: relativePath(root, resolve(formerRoot, item.file)),
  });
  const message = `This folder belonged to the project in ${relativePath(root, formerRoot)}, which spx no longer finds from here.`;
  return async () => {
    const audited = await plan();
    const moved = { rule: 'config-loosened', file: CONFIG_FILE, message } as const;
    return {
      ...audited,
      violations: [moved, ...audited.violations.map(fromRoot)],
      review: audited.review.map(fromRoot),
    };
  };
}

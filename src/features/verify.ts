import type { Project } from '../project/project';
import { interruptedError } from '../project/process';
import { openBatch } from './batch';
import { hasCheck, openChecker } from './checks/checker';
import { codeReader } from './evidence/code';
import { judgeReceipt, receiptReader } from './evidence/receipt';
import { saveImage } from './evidence/save-image';
import { noteView } from './evidence/views';
import { findFeature, loadList, readList } from './list/load';
import {
  type EvidenceKind,
  evidenceKind,
  type Feature,
  type FeatureList,
  type FeatureStatus,
} from './list/model';
import type { ListOption } from './locate';
import { storeOutcomes } from './outcome';
import { type StatusCounts, summarize } from './query';
import { standingsOf } from './standing';

export interface VerifyOptions extends ListOption {
  /** Default: every entry that has a `verify` and is not blocked. */
  ids?: readonly string[] | undefined;
  /** Performs the checks and stores nothing. */
  dryRun?: boolean | undefined;
  /** Asks a person whether a screenshot that no hook saw being viewed shows the feature working. */
  confirm?: ((feature: { id: string; name: string }, screenshot: string) => Promise<boolean>) | undefined;
  onResult?: ((result: VerifyResult) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface VerifyResult {
  id: string;
  name: string;
  kind: EvidenceKind;
  /** `unproven`: its screenshot is missing or unfit. That leaves its status as it was. */
  outcome: 'passed' | 'failed' | 'unproven';
  /** Its status before. */
  was: FeatureStatus;
  reason?: string | undefined;
  output?: string | undefined;
  /** For `unproven`, how to prove it. */
  instead?: string | undefined;
  /** For `unproven`, one that only lacks being viewed. */
  screenshot?: string | undefined;
  /** Files that were edited while the check ran. They leave its evidence outdated from the start. */
  changedMeanwhile?: string[] | undefined;
}

export interface Verification {
  ok: boolean;
  list: string;
  results: VerifyResult[];
  /** Of the entries that nobody named: those that have no check to run, or are blocked. */
  skipped: { withoutCheck: number; blocked: number };
  summary: StatusCounts;
}

type Finding = Omit<VerifyResult, 'id' | 'name' | 'kind' | 'was'>;

/** Performs each entry's check and sets its status either way, or passes it on a viewed screenshot. */
export async function verifyFeatures(project: Project, options: VerifyOptions = {}): Promise<Verification> {
  const list = loadList(project, options);
  const statuses = standingsOf(project, list).map(({ status }) => status);
  const named = options.ids?.length
    ? [...new Set(options.ids.map((id) => findFeature(list, id)))]
    : undefined;
  const checkable = list.features.filter(hasCheck);
  const chosen = named ?? checkable.filter(({ index }) => statuses[index] !== 'blocked');

  const results: VerifyResult[] = [];
  const report = (feature: Feature, finding: Finding): void => {
    const { id, name, index } = feature;
    const result = {
      id,
      name,
      kind: evidenceKind(feature),
      was: statuses[index] as FeatureStatus,
      ...finding,
    };
    results.push(result);
    options.onResult?.(result);
  };
  await proveEach(project, list, chosen, options, report);
  return {
    ok: results.every(({ outcome }) => outcome === 'passed'),
    list: list.file,
    results,
    skipped: {
      withoutCheck: named ? 0 : list.features.length - checkable.length,
      blocked: named ? 0 : checkable.length - chosen.length,
    },
    summary: summarize(standingsOf(project, readList(project.root, list.file))),
  };
}

/** Reports each finding once it is stored. Those made before an error or an interruption are stored too. */
async function proveEach(
  project: Project,
  list: FeatureList,
  features: readonly Feature[],
  options: VerifyOptions,
  report: (feature: Feature, finding: Finding) => void,
): Promise<void> {
  const batch = options.dryRun ? undefined : await openBatch(project, list);
  const checker = await openChecker(project, features, options.signal);
  try {
    for (const feature of features) {
      if (options.signal?.aborted) throw interruptedError();
      if (!hasCheck(feature)) {
        batch?.flush();
        report(feature, await proveByScreenshot(project, list, feature, options));
        continue;
      }
      batch?.begin();
      const result = await checker.check(feature);
      const { passed, reason, output } = result;
      const status = passed ? 'passed' : 'failed';
      const image = batch || !passed ? saveImage(project.root, list.file, feature.id, result) : undefined;
      const done = (altered: string[]): void =>
        report(feature, {
          outcome: status,
          reason,
          output,
          screenshot: image?.file,
          changedMeanwhile: altered.length > 0 ? altered : undefined,
        });
      if (batch) batch.add({ feature, status, reason, screenshot: passed ? image : undefined }, done);
      else done([]);
    }
  } finally {
    try {
      batch?.flush();
    } finally {
      await checker.close();
    }
  }
}

async function proveByScreenshot(
  project: Project,
  list: FeatureList,
  feature: Feature,
  { confirm, dryRun }: VerifyOptions,
): Promise<Finding> {
  const { liveEvidence } = await import('./evidence/screenshots');
  let finding = (await liveEvidence(project, list))(feature);
  if (!finding.ok && feature.status === 'passed') {
    // Views and dates stay on the machine that had them. A receipt for this very code needs neither.
    const standing = judgeReceipt(feature, receiptReader(project.root, list.file)(feature.id));
    const isFresh = standing.ok && standing.proof.code === (await codeReader(project, list.file))().digest;
    if (isFresh) return { outcome: 'passed', screenshot: standing.proof.screenshot?.file };
  }
  const ifViewed = finding.ok ? finding : (await liveEvidence(project, list, () => true))(feature);
  const shot = ifViewed.ok ? ifViewed.proof.screenshot : undefined;
  if (!finding.ok && shot && (await confirm?.(feature, shot.file))) {
    noteView(project.root, shot.sha256);
    // The picture or the code may have changed while the question was open.
    finding = (await liveEvidence(project, list))(feature);
  }
  if (!finding.ok)
    return { outcome: 'unproven', reason: finding.reason, instead: finding.instead, screenshot: shot?.file };
  if (!dryRun) storeOutcomes(project.root, list.file, [{ feature, status: 'passed', ...finding.proof }]);
  return { outcome: 'passed', screenshot: finding.proof.screenshot?.file };
}

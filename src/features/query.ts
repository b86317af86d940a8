/** The operations that only read. */
import type { Project } from '../project/project';
import type { Evidence, Freshness } from './evidence/freshness';
import type { Receipt } from './evidence/receipt';
import { screenshotFile } from './evidence/screenshot-file';
import { STEP_KEYS, textOf } from './list/criteria';
import { findFeature, loadList } from './list/load';
import {
  countStatuses,
  type EvidenceKind,
  evidenceKind,
  type FeatureList,
  type FeatureStatus,
  type Fields,
  type Verify,
} from './list/model';
import type { ListOption } from './locate';
import { pickNext, type Standing, standingsOf } from './standing';

export interface FeatureRow {
  id: string;
  name: string;
  status: FeatureStatus;
  evidence: Evidence;
  /** The kind of evidence that can pass it. */
  kind: EvidenceKind;
  /** Why it failed or is blocked, or what outdated its evidence. */
  reason?: string | undefined;
  /** Dependencies that have not passed. */
  waitsFor?: string[] | undefined;
  verifiedAt?: string | undefined;
  /** The picture that its pass rests on, relative to the root. */
  screenshot?: string | undefined;
}

export interface FeatureDetail extends FeatureRow {
  description?: string | undefined;
  /** Its steps or acceptance criteria. */
  steps: string[];
  notes?: string | undefined;
  dependsOn: string[];
  verify?: Verify | undefined;
  /** Where its screenshot must go, for an entry without `verify`. */
  expectedScreenshot?: string | undefined;
  receipt?: Receipt | undefined;
  /** The entry as it is in the file. */
  entry: Fields;
}

export type StatusCounts = Record<FeatureStatus | 'total', number>;

export interface FeatureListing {
  ok: true;
  list: string;
  features: FeatureRow[];
  /** Of the whole list, whatever the filter. `evidence` counts the passed entries. */
  summary: StatusCounts & { evidence: Record<Evidence, number> };
  /** The id of the entry to work on. */
  next: string | null;
}

export interface NextFeature {
  ok: true;
  list: string;
  feature: FeatureDetail | null;
  /** `evidence` is only worked out when there is nothing to work on. */
  summary: StatusCounts & { evidence?: Record<Evidence, number> | undefined };
  /** With nothing to work on: the entries that are blocked or waiting. */
  held: FeatureRow[];
}

export async function listFeatures(
  project: Project,
  options: ListOption & { status?: readonly FeatureStatus[] | undefined } = {},
): Promise<FeatureListing> {
  const list = loadList(project, options);
  const standings = standingsOf(project, list);
  const rows = await rowsOf(project, list, standings);
  return {
    ok: true,
    list: list.file,
    features: rows.filter(({ status }) => options.status?.includes(status) ?? true),
    summary: { ...summarize(standings), evidence: countEvidence(rows) },
    next: pickNext(standings)?.feature.id ?? null,
  };
}

export async function nextFeature(project: Project, options: ListOption = {}): Promise<NextFeature> {
  const list = loadList(project, options);
  const standings = standingsOf(project, list);
  const next = pickNext(standings);
  const rows = next ? undefined : await rowsOf(project, list, standings);
  return {
    ok: true,
    list: list.file,
    feature: next ? await detailOf(project, list, next) : null,
    summary: { ...summarize(standings), evidence: rows && countEvidence(rows) },
    held: rows?.filter(({ status }) => status !== 'passed') ?? [],
  };
}

export async function showFeature(
  project: Project,
  options: ListOption & { id: string },
): Promise<{ ok: true; list: string; feature: FeatureDetail }> {
  const list = loadList(project, options);
  const standing = standingsOf(project, list)[findFeature(list, options.id).index] as Standing;
  return { ok: true, list: list.file, feature: await detailOf(project, list, standing) };
}

export function summarize(standings: readonly Standing[]): StatusCounts {
  return { total: standings.length, ...countStatuses(standings) };
}

function countEvidence(rows: readonly FeatureRow[]): Record<Evidence, number> {
  const counts = { fresh: 0, outdated: 0, failing: 0, none: 0 };
  for (const { status, evidence } of rows) if (status === 'passed') counts[evidence]++;
  return counts;
}

async function rowsOf(
  project: Project,
  list: FeatureList,
  standings: readonly Standing[],
): Promise<FeatureRow[]> {
  const freshness: Freshness[] = standings.some(({ receipt }) => receipt()?.code)
    ? await (await import('./evidence/freshness')).freshnessOf(project, list.file, standings)
    : [];
  return standings.map(({ feature, status, reason, waitsFor, receipt }, i) => {
    const pass = status === 'passed' && receipt()?.outcome === 'passed' ? receipt() : undefined;
    return {
      id: feature.id,
      name: feature.name,
      status,
      evidence: freshness[i]?.evidence ?? 'none',
      kind: evidenceKind(feature),
      reason: reason ?? freshness[i]?.change,
      waitsFor: waitsFor.length > 0 ? waitsFor : undefined,
      verifiedAt: pass?.at,
      screenshot: pass?.screenshot?.file,
    };
  });
}

async function detailOf(project: Project, list: FeatureList, standing: Standing): Promise<FeatureDetail> {
  const [row] = await rowsOf(project, list, [standing]);
  const { id, description, dependsOn, verify, fields } = standing.feature;
  const steps = STEP_KEYS.flatMap((key) => fields[key] ?? []);
  return {
    ...(row as FeatureRow),
    description,
    steps: steps.map((step) => (typeof step === 'string' ? step : JSON.stringify(step))),
    notes: textOf(fields, ['notes']),
    dependsOn,
    verify,
    expectedScreenshot: verify ? undefined : screenshotFile(list.file, id),
    receipt: standing.receipt(),
    entry: fields,
  };
}

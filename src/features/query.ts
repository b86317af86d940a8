/** The operations that only read. */
import type { Project } from '../project/project';
import { type Claim, claimOf, type Evidence, type FeatureRow } from './claims';
import { unlessUnchanged } from './claims-index';
import { type Receipt, screenshotFile } from './evidence/receipt';
import { STEP_KEYS, textOf } from './list/criteria';
import { findFeature, loadList, readList, requireList } from './list/load';
import { countStatuses, type FeatureList, type FeatureStatus, type Fields, type Verify } from './list/model';
import type { ListOption } from './locate';
import { pickNext, type Standing, standingsOf } from './standing';

export type { FeatureRow };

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
  summary: StatusCounts;
  /** With nothing to work on: the entries that are blocked or waiting. */
  held: FeatureRow[];
}

export async function listFeatures(
  project: Project,
  options: ListOption & { status?: readonly FeatureStatus[] | undefined } = {},
): Promise<FeatureListing> {
  const list = requireList(project, options);
  const { claims, next } = unlessUnchanged(project.root, list, () => {
    const standings = standingsOf(project, readList(project.root, list));
    return { claims: standings.map(claimOf), next: pickNext(standings)?.feature.id ?? null };
  });
  const rows = await rowsOf(project, list, claims);
  return {
    ok: true,
    list,
    features: rows.filter(({ status }) => options.status?.includes(status) ?? true),
    summary: { ...summarize(rows), evidence: countEvidence(rows) },
    next,
  };
}

export async function nextFeature(project: Project, options: ListOption = {}): Promise<NextFeature> {
  const list = loadList(project, options);
  const standings = standingsOf(project, list);
  const next = pickNext(standings);
  const held = next ? [] : standings.filter(({ status }) => status !== 'passed');
  return {
    ok: true,
    list: list.file,
    feature: next ? await detailOf(project, list, next) : null,
    summary: summarize(standings),
    held: await rowsOf(project, list.file, held.map(claimOf)),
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

export function summarize(entries: readonly { status: FeatureStatus }[]): StatusCounts {
  return { total: entries.length, ...countStatuses(entries) };
}

function countEvidence(rows: readonly FeatureRow[]): Record<Evidence, number> {
  const counts = { fresh: 0, outdated: 0, failing: 0, none: 0 };
  for (const { status, evidence } of rows) if (status === 'passed') counts[evidence]++;
  return counts;
}

async function rowsOf(project: Project, listFile: string, claims: readonly Claim[]): Promise<FeatureRow[]> {
  if (claims.every(({ code }) => code === undefined)) return claims.map(({ row }) => row);
  return (await import('./evidence/freshness')).againstCode(project, listFile, claims);
}

async function detailOf(project: Project, list: FeatureList, standing: Standing): Promise<FeatureDetail> {
  const [row] = await rowsOf(project, list.file, [claimOf(standing)]);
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

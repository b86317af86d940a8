import type { FeatureOverview } from '../../features/overview';
import type { FeatureStatus } from '../../features/list/model';
import type {
  FeatureDetail,
  FeatureListing,
  FeatureRow,
  NextFeature,
  StatusCounts,
} from '../../features/query';
import { shellQuote } from '../../project/process';
import { block, count, type Line, nextStep, type Span, type Style, styled } from '../lines';

const STYLES: Record<FeatureStatus, Style> = {
  failed: 'red',
  blocked: 'magenta',
  pending: 'yellow',
  passed: 'green',
};
const ORDER = Object.keys(STYLES) as FeatureStatus[];
const OVERVIEW_ROWS = 5;
const ID_COLUMN = 16;

/** A few lines for `spx status` and for an agent's briefing. */
export function featureOverviewLines({ list, summary, attention, next }: FeatureOverview): Line[] {
  const hidden = attention.length - OVERVIEW_ROWS;
  return [
    [styled('bold', 'Features'), ` (${list}): ${summaryText(summary)}`],
    ...rowLines(attention.slice(0, OVERVIEW_ROWS)).map((line) => ['  ', ...line]),
    ...(hidden > 0 ? [`  and ${hidden} more: spx feature list`] : []),
    ...(next ? [`  Up next: ${next.id} ${next.name}`] : []),
  ];
}

export function featureListLines(
  { list, features, summary, next }: FeatureListing,
  flags: string = '',
): Line[] {
  const sorted = ORDER.flatMap((status) => features.filter((row) => row.status === status));
  const outdated = features.find(
    ({ status, evidence }) => status === 'passed' && ['outdated', 'failing'].includes(evidence),
  );
  const again =
    outdated &&
    (outdated.kind === 'screenshot' ? featureCommand('show', outdated.id) : 'spx feature verify --all');
  const command = summary.total === 0 ? 'spx feature add NAME' : next === null ? again : 'spx feature next';
  return [
    ...rowLines(sorted),
    `${list}: ${summaryText(summary)}`,
    ...(command ? [nextStep(command + flags)] : []),
  ];
}

export function nextFeatureLines({ list, feature, summary, held }: NextFeature, flags: string = ''): Line[] {
  if (feature) return [`${list}: ${summaryText(summary)}`, '', ...featureDetailLines(feature, flags)];
  if (summary.total === 0) return [`${list} has no features.`, nextStep(`spx feature add NAME${flags}`)];
  const blocked = held.find(({ status }) => status === 'blocked');
  if (held.length === 0)
    return [
      `Nothing is left to build: ${summaryText(summary)}. See whether their evidence is still fresh.`,
      nextStep(`spx feature list${flags}`),
    ];
  return [
    ...rowLines(held),
    `Nothing is ready: ${summaryText(summary)}.`,
    blocked ? nextStep(featureCommand('reopen', blocked.id, flags)) : `Correct the dependencies in ${list}.`,
  ];
}

export function featureDetailLines(feature: FeatureDetail, flags: string = ''): Line[] {
  const { id, name, status, description, steps, notes, verifiedAt, screenshot } = feature;
  return [
    [styled('bold', `${id} ${name}`)],
    ...(description ? block(description, '  ') : []),
    ...steps.map((step) => `  - ${step}`),
    ...(notes ? block(`Notes: ${notes}`, '  ') : []),
    ['Status: ', styled(STYLES[status], status), ...remark(feature)],
    ...(verifiedAt ? [`Verified: ${verifiedAt}${screenshot ? `, ${screenshot}` : ''}`] : []),
    ...proofLines(feature, flags),
  ];
}

function proofLines({ id, verify, expectedScreenshot }: FeatureDetail, flags: string): Line[] {
  const verifyCommand = featureCommand('verify', id, flags);
  if (!verify) {
    return [
      `Proof: a screenshot of it working, taken after the last change to the code, and viewed.`,
      `  1. ${featureCommand('shot', id, flags)} --url URL`,
      `  2. View ${expectedScreenshot}`,
      `  3. ${verifyCommand}`,
      nextStep(`${featureCommand('shot', id, flags)} --url URL`),
    ];
  }
  const lines: Line[] = [];
  if ('run' in verify) lines.push('Proof: this command exits 0.', ...block(verify.run, '  '));
  else if ('node' in verify) lines.push(`Proof: the tests under ${verify.node} pass.`);
  else if ('scenario' in verify) lines.push(`Proof: the scenario ${verify.scenario} passes.`);
  else {
    const steps = (verify.steps ?? []).map((step, i) => `  ${i + 1}. ${JSON.stringify(step)}`);
    const ending = steps.length > 0 ? ', and these steps succeed.' : '.';
    lines.push(`Proof: ${verify.url} loads in a browser with no console error${ending}`, ...steps);
  }
  return [...lines, nextStep(verifyCommand)];
}

export function featureCommand(verb: string, id: string, flags: string = ''): string {
  return `spx feature ${verb} ${shellQuote(id)}${flags}`;
}

export function statusLabel(status: FeatureStatus): Span {
  return styled(STYLES[status], status.padEnd(8));
}

export function summaryText(summary: StatusCounts & Partial<FeatureListing['summary']>): string {
  const { outdated = 0, none = 0, failing = 0 } = summary.evidence ?? {};
  const amounts = (parts: [number, string][]): string[] =>
    parts.filter(([n]) => n > 0).map((part) => part.join(' '));
  const doubts = amounts([
    [failing, 'failing'],
    [outdated, 'outdated'],
    [none, 'without evidence'],
  ]);
  const passed = `${summary.passed} of ${count(summary.total, 'feature')} passed`;
  return [
    doubts.length > 0 ? `${passed} (${doubts.join(', ')})` : passed,
    ...amounts(ORDER.filter((status) => status !== 'passed').map((status) => [summary[status], status])),
  ].join(', ');
}

function rowLines(rows: readonly FeatureRow[]): Span[][] {
  const width = rows.reduce((widest, { id }) => Math.max(widest, Math.min(id.length, ID_COLUMN)), 0);
  return rows.map((row) => [statusLabel(row.status), `${row.id.padEnd(width)}  ${row.name}`, ...remark(row)]);
}

function remark({ status, evidence, reason, waitsFor }: FeatureRow): Span[] {
  const ofPass = {
    fresh: '',
    outdated: `outdated: ${reason}`,
    failing: 'its check fails',
    none: 'no evidence',
  };
  const remarks =
    status === 'passed' ? [ofPass[evidence]] : [reason, waitsFor && `waits for ${waitsFor.join(', ')}`];
  const text = remarks.filter(Boolean).join('; ');
  return text ? [styled('dim', `  (${text})`)] : [];
}

/** When a claim counts as proven. Pure. Every format draws on this, so none can be kinder than another. */
import type { FeatureRow } from '../features/query';
import type { EvidenceState } from '../inputs/evidence';
import { lastName, parentPath } from '../project/paths';
import { shellQuote } from '../project/process';
import type { TestResult } from '../runners/result';
import type { Stray } from '../tree/discover';
import { testsByNode } from '../tree/merge-shards';
import { isBroken, type NodeResult } from '../tree/result';
import type { State } from '../tree/states';
import { type Claim, type Claims, type Verdict, worse } from './claim';
import { count } from './lines';
import type { Facts, RecordedFile, ReportedFeature, ReportedScenario, ReportedScenarios } from './model';
import { featureCommand } from './text/features';

const BY_EVIDENCE: Record<EvidenceState, Verdict> = {
  fresh: 'proven',
  outdated: 'outdated',
  failing: 'broken',
  none: 'unverified',
};

const BY_STATE: Record<State, Verdict> = {
  regressed: 'broken',
  stale: 'outdated',
  pending: 'open',
  unknown: 'open',
  // Its files then decide.
  recorded: 'proven',
  passing: 'proven',
};

const CHECKED_BY: Record<FeatureRow['kind'], string> = {
  run: 'its command',
  node: 'its tests',
  scenario: 'its scenario',
  url: 'its browser check',
  screenshot: 'a viewed screenshot',
};

export function claimsOf(facts: Facts): Claims {
  return {
    tests: [...nodeClaims(facts), ...facts.strays.map(strayClaim)],
    features: facts.features?.features.map(featureClaim) ?? [],
    scenarios: facts.scenarios ? scenarioClaims(facts.scenarios) : [],
  };
}

function nodeClaims({ nodes, tests = [], files = [] }: Facts): Claim[] {
  const filesOf = testsByNode<TestResult | RecordedFile>(nodes, [...tests, ...files]);
  const worstBelow = new Map<string, Verdict>();
  const claims = nodes.toReversed().map((node) => {
    const own = (filesOf.get(node.path) ?? []).map((file) =>
      'outcome' in file ? ranFileClaim(file) : recordedFileClaim(file),
    );
    const below = worstBelow.get(node.path);
    const claim = nodeClaim(node, own, below);
    const parent = parentPath(node.path);
    worstBelow.set(
      parent,
      worse(worse(claim.verdict, below ?? 'proven'), worstBelow.get(parent) ?? 'proven'),
    );
    return claim;
  });
  return claims.reverse();
}

function nodeClaim(node: NodeResult, files: Claim[], below: Verdict | undefined): Claim {
  const { path: id, local, reasons, next } = node;
  if (below && files.length === 0 && ['recorded', 'passing', 'unknown'].includes(local))
    return { id, verdict: worse(below, BY_STATE[local]), state: local, reasons, isGroup: true, next };
  const verdict = files.reduce((sum, file) => worse(sum, file.verdict), BY_STATE[local]);
  const decisive = verdict === BY_STATE[local] ? undefined : files.find((file) => file.verdict === verdict);
  const ownState = local === 'recorded' ? 'fresh' : local;
  const isBetterThanBelow = verdict === 'proven' && (below ?? verdict) !== verdict;
  return {
    id,
    verdict,
    state: decisive?.state ?? (isBetterThanBelow ? 'own tests pass' : ownState),
    reasons: [...(decisive?.reasons ?? []), ...reasons],
    fails: verdict === 'broken' || isBroken({ state: local }),
    next: next ?? (verdict === 'unverified' ? `spx check ${shellQuote(id)}` : undefined),
    files,
  };
}

function recordedFileClaim({ file, evidence, reason, cases, ranAt }: RecordedFile): Claim {
  return {
    id: file,
    verdict: BY_EVIDENCE[evidence],
    state: evidence === 'none' ? 'recorded only' : evidence,
    reasons: reason === undefined ? [] : [reason.replace(file, () => lastName(file))],
    fails: evidence === 'failing',
    at: ranAt,
    basis: cases === undefined ? undefined : count(cases, 'case'),
  };
}

function ranFileClaim(test: TestResult): Claim {
  const { file: id, outcome, excused, reused, cases, reason, failures = [], durationMs } = test;
  const verdict = outcome === 'passed' ? 'proven' : excused ? 'unverified' : 'broken';
  return {
    id,
    verdict,
    state: excused ? 'skipped' : outcome,
    reasons: reason === undefined ? [] : [reason],
    fails: verdict === 'broken',
    basis: verdict === 'proven' ? `${count(cases, 'case')}${reused ? ', reused' : ''}` : undefined,
    output: failures.map(({ name, message }) => `${name}\n${message}`).join('\n\n') || undefined,
    durationMs,
  };
}

function strayClaim({ path, reason, hasRecord }: Stray): Claim {
  const verdict = hasRecord ? 'unverified' : 'open';
  return { id: path, verdict, state: 'not a node', reasons: [`${path} ${reason}`], fails: hasRecord };
}

function featureClaim(feature: ReportedFeature): Claim {
  const { id, name, status, evidence, kind, reason, waitsFor, verifiedAt, criteria } = feature;
  const verdict = status === 'passed' ? BY_EVIDENCE[evidence] : status === 'failed' ? 'broken' : 'open';
  const doubt = status === 'passed' && evidence !== 'fresh' ? evidence : undefined;
  return {
    id,
    title: name,
    verdict,
    state: doubt === 'none' ? 'no evidence' : (doubt ?? status),
    reasons: [
      reason ?? (doubt === 'none' ? 'marked as passed, with no receipt' : undefined),
      waitsFor && `waits for ${waitsFor.join(', ')}`,
    ].filter((text) => text !== undefined),
    fails: verdict === 'broken',
    next:
      verdict === 'proven'
        ? undefined
        : featureCommand(kind === 'screenshot' || verdict === 'open' ? 'show' : 'verify', id),
    at: verifiedAt,
    basis: `${status === 'passed' && evidence !== 'none' ? 'by' : 'needs'} ${CHECKED_BY[kind]}`,
    criteria,
  };
}

function scenarioClaims({ suite, tests, problem }: ReportedScenarios): Claim[] {
  if (problem === undefined) return tests.map(scenarioClaim);
  return [{ id: suite, verdict: 'unverified', state: 'unreadable', reasons: [problem], fails: true }];
}

function scenarioClaim(test: ReportedScenario): Claim {
  const { id, description, status, error, outdated, response, completed_at, duration_ms, category } = test;
  const isWaiting = status === 'pending' || status === 'running';
  const ofPass = outdated === undefined ? 'proven' : 'outdated';
  const verdict = status === 'passed' ? ofPass : status === 'failed' ? 'broken' : 'open';
  // A run that stopped half way must not look green.
  const isCutOff = isWaiting && !test.outsideRun;
  return {
    id,
    title: description,
    verdict,
    state: verdict === 'outdated' ? 'outdated' : isWaiting ? 'not run' : status,
    reasons: (outdated ?? error ?? (isCutOff ? 'the run has not reached it' : undefined))?.split('\n') ?? [],
    fails: verdict === 'broken' || isCutOff,
    next: verdict === 'proven' ? undefined : 'spx scenario run-all',
    at: completed_at,
    basis: category,
    output: response,
    durationMs: duration_ms,
  };
}

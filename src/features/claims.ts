/** What the list and its receipts say about each entry, before the code is looked at. */

import { judgeReceipt } from './evidence/receipt';
import { criteriaDigest } from './list/criteria';
import { type EvidenceKind, evidenceKind, type FeatureStatus } from './list/model';
import type { Standing } from './standing';

export type Evidence = 'fresh' | 'outdated' | 'failing' | 'none';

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

export interface Claim {
  row: FeatureRow;
  /** The digest of the code on which the row's `evidence` holds. Absent where it holds on any. */
  code?: string | undefined;
  /** The node whose tests passed it. */
  node?: string | undefined;
}

export function claimOf({ feature, status, reason, waitsFor, receipt: readReceipt }: Standing): Claim {
  const { id, name, verify } = feature;
  const receipt = readReceipt();
  const pass = status === 'passed' && receipt?.outcome === 'passed' ? receipt : undefined;
  const row: FeatureRow = {
    id,
    name,
    status,
    evidence: 'none',
    kind: evidenceKind(feature),
    reason,
    waitsFor: waitsFor.length > 0 ? waitsFor : undefined,
    verifiedAt: pass?.at,
    screenshot: pass?.screenshot?.file,
  };
  if (receipt?.outcome === 'failed' && receipt.code && receipt.criteria === criteriaDigest(feature)) {
    return { row: { ...row, evidence: 'failing' }, code: receipt.code };
  }
  if (!pass) return { row };
  const finding = judgeReceipt(feature, pass);
  if (!finding.ok) return { row: { ...row, evidence: 'outdated', reason: finding.reason } };
  return {
    row: { ...row, evidence: 'fresh' },
    code: pass.code,
    node: verify && 'node' in verify ? verify.node : undefined,
  };
}

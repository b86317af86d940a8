import { remember } from '../../project/collections';
import { SpxError } from '../../project/errors';
import type { Project } from '../../project/project';
import { criteriaDigest } from '../list/criteria';
import type { Standing } from '../standing';
import { type Code, codeReader, describeChange } from './code';
import { judgeReceipt } from './receipt';

export type Evidence = 'fresh' | 'outdated' | 'failing' | 'none';

export interface Freshness {
  evidence: Evidence;
  /** For outdated evidence, what changed. */
  change?: string | undefined;
}

/** How each entry's receipt relates to the code as it is now. Runs no check, and reads the code at most once. */
export async function freshnessOf(
  project: Project,
  listFile: string,
  standings: readonly Standing[],
): Promise<Freshness[]> {
  const readCode = await codeReader(project, listFile);
  let code: Code | undefined;
  const changes = new Map<string, string>();
  const changeSince = (digest: string): string | undefined => {
    const now = (code ??= readCode());
    if (digest === now.digest) return undefined;
    return remember(changes, digest, () => describeChange(project.root, digest, now));
  };
  const ofNodes = await nodeFreshness(project, standings);

  return standings.map(({ feature, status, receipt: readReceipt }): Freshness => {
    const receipt = readReceipt();
    if (!receipt?.code) return { evidence: 'none' };
    if (receipt.outcome === 'failed') {
      const stillFails = receipt.criteria === criteriaDigest(feature) && !changeSince(receipt.code);
      return { evidence: stillFails ? 'failing' : 'none' };
    }
    if (status !== 'passed') return { evidence: 'none' };
    const finding = judgeReceipt(feature, receipt);
    if (!finding.ok) return { evidence: 'outdated', change: finding.reason };
    const ofNode = feature.verify && 'node' in feature.verify && ofNodes.get(feature.verify.node);
    if (ofNode) return ofNode;
    const change = changeSince(receipt.code);
    return change === undefined ? { evidence: 'fresh' } : { evidence: 'outdated', change };
  });
}

/** What the tests' own observed inputs say, for the nodes that have run here. That is finer than the whole code. */
async function nodeFreshness(
  project: Project,
  standings: readonly Standing[],
): Promise<Map<string, Freshness>> {
  const nodes = standings.flatMap(({ status, feature: { verify } }) =>
    status === 'passed' && verify && 'node' in verify ? verify.node : [],
  );
  const known = new Map<string, Freshness>();
  if (nodes.length === 0) return known;
  const { nodeEvidence } = await import('../../tree/evidence');
  try {
    for (const [node, { state, reason }] of await nodeEvidence(project, [...new Set(nodes)])) {
      if (state !== 'none') known.set(node, { evidence: state, change: reason });
    }
  } catch (error) {
    // A damaged record is for `spx status` to report. The receipts still answer for the code as a whole.
    if (!(error instanceof SpxError)) throw error;
  }
  return known;
}

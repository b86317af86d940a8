import type { Project } from '../../project/project';
import { criteriaDigest } from '../list/criteria';
import type { Standing } from '../standing';
import { type Code, codeReader, describeChange } from './code';
import { judgeReceipt } from './receipt';

export type Evidence = 'fresh' | 'outdated' | 'failing' | 'none';

export interface Freshness {
  evidence: Evidence;
  /** For outdated evidence, what changed. */
  change?: string;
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
    code ??= readCode();
    if (digest === code.digest) return undefined;
    if (!changes.has(digest)) changes.set(digest, describeChange(project.root, digest, code));
    return changes.get(digest);
  };

  return standings.map(({ feature, status, receipt: readReceipt }): Freshness => {
    const receipt = readReceipt();
    if (!receipt?.code) return { evidence: 'none' };
    if (receipt.outcome === 'failed') {
      const stillFails = receipt.criteria === criteriaDigest(feature) && !changeSince(receipt.code);
      return { evidence: stillFails ? 'failing' : 'none' };
    }
    if (status !== 'passed') return { evidence: 'none' };
    const finding = judgeReceipt(feature, receipt);
    const change = finding.ok ? changeSince(receipt.code) : finding.reason;
    return change === undefined ? { evidence: 'fresh' } : { evidence: 'outdated', change };
  });
}

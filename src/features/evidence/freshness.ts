import { remember } from '../../project/collections';
import { SpxError } from '../../project/errors';
import type { Project } from '../../project/project';
import type { Claim, FeatureRow } from '../claims';
import { type Code, codeReader, describeChange } from './code';

type Freshness = Pick<FeatureRow, 'evidence' | 'reason'>;

/** The claims' rows, given the code as it is now. Runs no check, and reads the code at most once. */
export async function againstCode(
  project: Project,
  listFile: string,
  claims: readonly Claim[],
): Promise<FeatureRow[]> {
  const readCode = await codeReader(project, listFile);
  const ofNodes = await nodeFreshness(
    project,
    claims.flatMap(({ node }) => node ?? []),
  );
  const changes = new Map<string, string | undefined>();
  let present: Code | undefined;
  return claims.map(({ row, code, node }): FeatureRow => {
    if (code === undefined) return row;
    if (node !== undefined && ofNodes.has(node)) return { ...row, ...ofNodes.get(node) };
    const reason = remember(changes, code, () =>
      describeChange(project.root, code, (present ??= readCode())),
    );
    if (reason === undefined) return row;
    return row.evidence === 'failing'
      ? { ...row, evidence: 'none' }
      : { ...row, evidence: 'outdated', reason };
  });
}

/** What the tests' own observed inputs say, for the nodes that have run here. That is finer than the whole code. */
async function nodeFreshness(project: Project, nodes: readonly string[]): Promise<Map<string, Freshness>> {
  const known = new Map<string, Freshness>();
  if (nodes.length === 0) return known;
  const { nodeEvidence } = await import('../../tree/evidence');
  try {
    for (const [node, { state, reason }] of await nodeEvidence(project, [...new Set(nodes)])) {
      if (state !== 'none') known.set(node, { evidence: state, reason });
    }
  } catch (error) {
    // A damaged record is for `spx status` to report. The receipts still answer for the code as a whole.
    if (!(error instanceof SpxError)) throw error;
  }
  return known;
}

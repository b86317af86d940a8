/** The tree as the page holds it: nodes, and below each its own test files. */
import { type Claim, tally, type Tally, type Verdict, VERDICTS, worse, worstFirst } from '../../claim';

export interface Branch {
  claim: Claim;
  name: string;
  parent: Branch | undefined;
  /** From 1. */
  level: number;
  nodes: Branch[];
  files: Branch[];
  /** Of it and all nodes below. */
  worst: Verdict;
  counts: Tally;
}

/** `claims` has each node before its children. Where rows would be cut off, the worst must come first. */
export function growTree(claims: readonly Claim[], isWorstFirst: boolean): { tops: Branch[]; all: Branch[] } {
  const byPath = new Map<string, Branch>();
  const all = claims.map((claim) => {
    const branch = sprout(claim, byPath.get(claim.id.includes('/') ? claim.id.replace(/\/[^/]*$/, '') : '.'));
    branch.files = (claim.files ?? []).map((file) => sprout(file, branch));
    branch.parent?.nodes.push(branch);
    byPath.set(claim.id, branch);
    return branch;
  });
  const ordered = (branches: Branch[]): Branch[] =>
    isWorstFirst ? worstFirst(branches, ({ worst }) => worst) : branches;
  for (const branch of all.toReversed()) {
    for (const { worst, counts } of branch.nodes) {
      branch.worst = worse(branch.worst, worst);
      for (const key of [...VERDICTS, 'total'] as const) branch.counts[key] += counts[key];
    }
    if (branch.nodes.length > 1) branch.nodes = ordered(branch.nodes);
    if (branch.files.length > 1) branch.files = ordered(branch.files);
  }
  return { tops: ordered(all.filter(({ parent }) => !parent)), all };
}

function sprout(claim: Claim, parent: Branch | undefined): Branch {
  const above = parent?.claim.id ?? '.';
  return {
    claim,
    name: above === '.' ? claim.id : claim.id.slice(above.length + 1),
    parent,
    level: (parent?.level ?? 0) + 1,
    nodes: [],
    files: [],
    worst: claim.verdict,
    counts: tally([claim]),
  };
}

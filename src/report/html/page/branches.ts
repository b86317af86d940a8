/** The tree as the page holds it: nodes, and below each its own test files. */
import { type Claim, tally, type Tally, type Verdict, VERDICTS, worse, worstFirst } from '../../claim';
import { figure } from './parts';

export interface Branch {
  claim: Claim;
  name: string;
  parent: Branch | undefined;
  nodes: Branch[];
  files: Branch[];
  /** Of it and all nodes below. */
  worst: Verdict;
  counts: Tally;
}

/** More siblings than this, all alike and beside one in trouble, share a row. */
const UNFOLDED = 8;

export function isTroubled({ worst }: Branch): boolean {
  return worst === 'broken' || worst === 'outdated';
}

export function levelOf({ parent }: Branch): number {
  return parent ? levelOf(parent) + 1 : 1;
}

/** `claims` has each node before its children. A large tree is rearranged, so that no trouble is buried in it. */
export function growTree(claims: readonly Claim[], isLarge: boolean): { tops: Branch[]; all: Branch[] } {
  const byPath = new Map<string, Branch>();
  const all = claims.map((claim) => {
    const above = claim.id.includes('/') ? claim.id.slice(0, claim.id.lastIndexOf('/')) : '.';
    const branch = sprout(claim, byPath.get(above));
    branch.files = (claim.files ?? []).map((file) => sprout(file, branch));
    branch.parent?.nodes.push(branch);
    byPath.set(claim.id, branch);
    return branch;
  });
  for (const branch of all.toReversed()) {
    sumUp(branch);
    if (isLarge && branch.nodes.length > 1) branch.nodes = troubleFirst(branch.nodes);
    if (branch.files.length > UNFOLDED) branch.files = worstFirst(branch.files, ({ worst }) => worst);
  }
  const tops = all.filter(({ parent }) => !parent);
  return { tops: isLarge ? troubleFirst(tops) : tops, all };
}

function sprout(claim: Claim, parent: Branch | undefined): Branch {
  const above = parent?.claim.id ?? '.';
  const name = claim.id === '.' ? '(root)' : above === '.' ? claim.id : claim.id.slice(above.length + 1);
  return { claim, name, parent, nodes: [], files: [], worst: claim.verdict, counts: tally([claim]) };
}

function sumUp(branch: Branch): void {
  for (const { worst, counts } of branch.nodes) {
    branch.worst = worse(branch.worst, worst);
    for (const key of [...VERDICTS, 'total'] as const) branch.counts[key] += counts[key];
  }
}

function troubleFirst(siblings: Branch[]): Branch[] {
  const hasTrouble = siblings.some(isTroubled);
  return VERDICTS.flatMap((verdict) => {
    const alike = siblings.filter(({ worst }) => worst === verdict);
    return hasTrouble && alike.length > UNFOLDED && !alike.some(isTroubled) ? fold(alike, verdict) : alike;
  });
}

function fold(nodes: Branch[], verdict: Verdict): Branch {
  const claim = { id: '', verdict, state: verdict, reasons: [], isGroup: true };
  const branch = {
    ...sprout(claim, nodes[0]?.parent),
    name: `${figure(nodes.length)} more, ${verdict}`,
    nodes,
  };
  for (const node of nodes) node.parent = branch;
  sumUp(branch);
  return branch;
}

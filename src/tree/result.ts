import type { Evidence, EvidenceState } from '../inputs/evidence';
import { shellQuote } from '../project/process';
import type { TestResult } from '../runners/result';
import type { Stray } from './discover';
import type { Tree, TreeNode } from './load';
import { aggregate, localState, type State } from './states';

export interface NodeResult {
  path: string;
  /** The worst of `local` and every state below. */
  state: State;
  local: State;
  reasons: string[];
  /** Whether the node's own recorded tests are known to pass on the code as it is. Recorded nodes only. */
  evidence?: EvidenceState;
  evidenceReason?: string;
  /** The files behind a stale state, or behind outdated or failing evidence. */
  changed?: string[];
  /** The command that moves this node on, where it needs one. */
  next?: string;
}

export interface StatusResult {
  ok: boolean;
  nodes: NodeResult[];
  /** Tests and records that belong to no node. */
  strays: Stray[];
}

export interface RunResult extends StatusResult {
  tests: TestResult[];
}

export function describeNodes(
  tree: Tree,
  evidenceOf: (node: TreeNode) => Evidence,
  checked?: ReadonlyMap<string, TestResult>,
): NodeResult[] {
  const results = tree.nodes.map((node): NodeResult => {
    const { local, reasons, changed: edited = [] } = localState(node, checked);
    const result: NodeResult = { path: node.path, state: local, local, reasons };
    if (node.record) {
      const { state, reason, changed = [] } = evidenceOf(node);
      result.evidence = state;
      if (reason !== undefined) result.evidenceReason = reason;
      if (edited.length + changed.length > 0) result.changed = [...new Set([...edited, ...changed])];
    }
    const next = nextCommand(node, result);
    if (next !== undefined) result.next = next;
    return result;
  });
  return withAggregates(results);
}

export function withAggregates(nodes: NodeResult[]): NodeResult[] {
  const states = aggregate(nodes);
  for (const node of nodes) node.state = states.get(node.path) ?? node.local;
  return nodes;
}

function nextCommand(node: TreeNode, { local, reasons, evidence }: NodeResult): string | undefined {
  if (local === 'passing' || (local === 'recorded' && evidence !== 'outdated' && evidence !== 'failing')) {
    return undefined;
  }
  const target = shellQuote(node.path);
  if (local === 'recorded') return `spx check ${target} --changed`;
  const record = `spx record ${target}${node.children.length > 0 ? ' --tree' : ''}`;
  const amount = (ending: string): number => reasons.filter((reason) => reason.endsWith(ending)).length;
  // A child that vanished while another appeared was probably renamed, which drops nothing.
  if (amount(' is gone') > 0 || amount(' vanished') > amount(' appeared')) return `${record} --prune`;
  if (local === 'regressed') return `spx test ${target}`;
  return local === 'unknown' && node.children.length === 0 ? undefined : record;
}

export function isBroken({ state }: { state: State }): boolean {
  return state === 'regressed' || state === 'stale';
}

/** Whether every claim still stands. A record outside any node is a claim that nothing checks. */
export function claimsHold(nodes: NodeResult[], strays: Stray[]): boolean {
  return !nodes.some(isBroken) && !strays.some((stray) => stray.hasRecord);
}

import { lastName, parentPath } from '../../project/paths';
import { groupBy } from '../../project/collections';
import type { NodeResult, StatusResult } from '../../tree/result';
import { type State, STATES, worst } from '../../tree/states';
import { count, type Line, type Span, type Style, styled } from '../lines';

const LOOK: Record<State, { mark: string; label: string; style: Style }> = {
  regressed: { mark: '✗', label: 'Regressed', style: 'red' },
  stale: { mark: '!', label: 'Stale', style: 'yellow' },
  pending: { mark: '○', label: 'Pending', style: 'magenta' },
  unknown: { mark: '?', label: 'Unknown', style: 'dim' },
  recorded: { mark: '●', label: 'Recorded', style: 'green' },
  passing: { mark: '✓', label: 'Passing', style: 'green' },
};

/** Above this many nodes, a branch that needs nothing takes one line. */
const SHOWN_IN_FULL = 60;
const REASONS_SHOWN = 3;

export function treeLines({ nodes, strays }: StatusResult): Line[] {
  const paths = new Set(nodes.map((node) => node.path));
  const isTop = (node: NodeResult): boolean => node.path === '.' || !paths.has(parentPath(node.path));
  const children = groupBy(nodes, (node) => (isTop(node) ? '' : parentPath(node.path)));
  const below = new Map<string, { nodes: number; needsWork: boolean }>();
  for (const node of nodes.toReversed()) {
    const inner = (children.get(node.path) ?? []).map((child) => below.get(child.path));
    const needsWork = node.next !== undefined || inner.some((branch) => branch?.needsWork);
    below.set(node.path, {
      nodes: inner.reduce((sum, branch) => sum + 1 + (branch?.nodes ?? 0), 0),
      needsWork,
    });
  }

  const lines: Line[] = [];
  const draw = (parent: string, indent: string): void => {
    const all = children.get(parent) ?? [];
    const isQuiet = (node: NodeResult): boolean =>
      nodes.length > SHOWN_IN_FULL && !below.get(node.path)?.needsWork;
    const shown = all.length > SHOWN_IN_FULL ? all.filter((node) => !isQuiet(node)) : all;
    for (const node of shown) {
      const { mark, label, style } = LOOK[node.state];
      const folded = isQuiet(node) && parent !== '' ? (below.get(node.path)?.nodes ?? 0) : 0;
      const name = parent === '' ? node.path : lastName(node.path);
      const more = folded > 0 ? [styled('dim', `  and ${count(folded, 'node')} below`)] : [];
      lines.push([
        indent,
        styled(style, mark),
        ` ${name}  `,
        styled(style, label),
        ...evidenceSpans(node),
        ...more,
      ]);
      lines.push(...detailLines(node, `${indent}    `));
      if (folded === 0) draw(node.path, `${indent}  `);
    }
    if (shown.length < all.length)
      lines.push([indent, styled('dim', `… and ${all.length - shown.length} that need nothing`)]);
  };
  draw('', '');
  return [...lines, ...strayLines({ strays })];
}

export function strayLines({ strays }: Pick<StatusResult, 'strays'>): Line[] {
  return strays.map(({ path, reason }) => [styled('yellow', '! '), `${path} ${reason}.`]);
}

function evidenceSpans({ evidence, local }: NodeResult): Span[] {
  if (local !== 'recorded' || evidence === undefined) return [];
  if (evidence === 'fresh' || evidence === 'none')
    return [styled('dim', evidence === 'fresh' ? ', fresh' : ', no evidence here')];
  return [styled(evidence === 'failing' ? 'red' : 'yellow', `, ${evidence}`)];
}

function detailLines({ local, reasons, evidenceReason, next }: NodeResult, indent: string): Line[] {
  if (next === undefined) return [];
  const all = local === 'recorded' && evidenceReason !== undefined ? [evidenceReason] : reasons;
  return [...firstFew(all).map((reason) => indent + reason), [indent, styled('cyan', next)]];
}

export function firstFew(reasons: string[]): string[] {
  if (reasons.length <= REASONS_SHOWN + 1) return reasons;
  return [...reasons.slice(0, REASONS_SHOWN), `… and ${reasons.length - REASONS_SHOWN} more`];
}

/** Such as `5 nodes: 1 stale, 4 recorded`, by each node's own state. */
export function stateSummary(nodes: NodeResult[]): Line {
  const byState = groupBy(nodes, (node) => node.local);
  const parts = STATES.flatMap((state) =>
    byState.has(state) ? `${byState.get(state)?.length} ${state}` : [],
  );
  const overall = nodes.reduce<State>((sum, node) => worst(sum, node.local), 'passing');
  return styled(LOOK[overall].style, `${count(nodes.length, 'node')}: ${parts.join(', ')}`);
}

/** The one command that helps most: for the worst node, or for all of them where several need the same. */
export function nextForTree(nodes: NodeResult[]): string | undefined {
  const needy = nodes.filter((node) => node.next !== undefined);
  const [first] = needy.toSorted((a, b) => STATES.indexOf(a.local) - STATES.indexOf(b.local));
  if (!first || needy.length === 1 || first.local === 'regressed' || first.next?.endsWith('--prune'))
    return first?.next;
  return first.local === 'recorded' ? 'spx check --changed' : 'spx record --all --changed';
}

/** The tree of tests: one tab stop, moved through with the arrow keys. */
import type { Claim } from '../../claim';
import { type Branch, growTree, isTroubled, levelOf } from './branches';
import { type Content, element, span } from './dom';
import { type Filter, isNarrowing, matches } from './filter';
import { FIRST_ROWS, Pager } from './pager';
import { age, bar, command, facts, figure, mark, reasonLines, stateLabel } from './parts';

/** Above this many nodes, only the ways to trouble start open. */
const OPEN_IN_FULL = 40;

export class TreeView {
  readonly element: HTMLElement;
  readonly #tops: Branch[];
  readonly #all: Branch[];
  readonly #pager: Pager<Branch>;
  readonly #branchOf = new WeakMap<Element, Branch>();
  /** The reader's own choices. */
  readonly #opened = new Map<Branch, boolean>();
  #openByDefault: boolean | undefined;
  /** The nodes that match the filter or lead to one that does. `undefined` without a filter. */
  #kept: Set<Branch> | undefined;
  #visible: Branch[] = [];
  #current: Branch | undefined;

  constructor(claims: readonly Claim[]) {
    ({ tops: this.#tops, all: this.#all } = growTree(claims, claims.length > FIRST_ROWS));
    const tree = element('div', { role: 'tree', 'aria-label': 'Tests' });
    this.#pager = new Pager(tree, (branch) => this.#row(branch));
    this.element = element('div', {}, tree, this.#pager.footer);
    tree.addEventListener('keydown', (event) => this.#onKey(event));
    tree.addEventListener('focusin', ({ target }) => this.#makeCurrent(this.#branchAt(target)));
    tree.addEventListener('click', ({ target }) => {
      const branch = this.#branchAt(target);
      const isOnText =
        (target as Element).closest('pre, code, button') !== null || getSelection()?.type === 'Range';
      if (branch && !isOnText) this.#toggle(branch);
    });
  }

  /** Gives the number of claims that match. */
  filter(filter: Filter): number {
    const found = this.#all.filter(({ claim }) => !claim.isGroup && matches(claim, filter));
    const kept = new Set<Branch>();
    for (let branch of found as (Branch | undefined)[])
      for (; branch && !kept.has(branch); branch = branch.parent) kept.add(branch);
    this.#kept = isNarrowing(filter) ? kept : undefined;
    this.openAll(undefined);
    return found.length;
  }

  openAll(isOpen: boolean | undefined): void {
    this.#opened.clear();
    this.#openByDefault = isOpen;
    this.#pager.startOver();
    this.#draw();
  }

  #keep(nodes: Branch[]): Branch[] {
    return this.#kept ? nodes.filter((node) => this.#kept?.has(node)) : nodes;
  }

  #childrenOf({ files, nodes }: Branch): Branch[] {
    return [...files, ...this.#keep(nodes)];
  }

  #isOpen(branch: Branch): boolean {
    const chosen = this.#opened.get(branch) ?? this.#openByDefault;
    if (chosen !== undefined) return chosen;
    if (this.#keep(branch.nodes).length === 0) return branch.files.some(({ claim }) => claim.output);
    const isOnlyTop = this.#tops.length === 1 && !branch.parent;
    return (
      this.#kept !== undefined ||
      this.#all.length <= OPEN_IN_FULL ||
      isOnlyTop ||
      branch.nodes.some(isTroubled)
    );
  }

  #draw(): void {
    this.#visible = [];
    const visit = (branch: Branch): void => {
      this.#visible.push(branch);
      if (this.#isOpen(branch)) this.#childrenOf(branch).forEach(visit);
    };
    this.#keep(this.#tops).forEach(visit);
    this.#pager.show(this.#visible);
    const { shown } = this.#pager;
    for (const branch of shown) this.#showOpenness(branch, this.#pager.rowOf(branch));
    if (!this.#current || !shown.includes(this.#current)) this.#makeCurrent(shown[0]);
  }

  #showOpenness(branch: Branch, row: HTMLElement): void {
    const hasMore = branch.claim.next !== undefined || this.#childrenOf(branch).length > 0;
    const state = hasMore ? String(this.#isOpen(branch)) : null;
    if (row.ariaExpanded !== state) row.ariaExpanded = state;
  }

  #toggle(branch: Branch): void {
    this.#opened.set(branch, !this.#isOpen(branch));
    this.#pager.reach(this.#visible.indexOf(branch) + 1);
    this.#draw();
  }

  #branchAt(target: EventTarget | null): Branch | undefined {
    const row = (target as Element).closest('[role=treeitem]');
    return row ? this.#branchOf.get(row) : undefined;
  }

  #makeCurrent(branch: Branch | undefined): void {
    if (this.#current) this.#pager.rowOf(this.#current).tabIndex = -1;
    this.#current = branch;
    if (branch) this.#pager.rowOf(branch).tabIndex = 0;
  }

  #moveTo(branch: Branch | undefined): void {
    if (!branch) return;
    if (!this.#pager.rowOf(branch).isConnected) {
      this.#pager.reach(this.#visible.indexOf(branch));
      this.#draw();
    }
    this.#pager.rowOf(branch).focus();
  }

  #onKey(event: KeyboardEvent): void {
    const branch = this.#branchAt(event.target);
    if (
      !branch ||
      event.target instanceof HTMLButtonElement ||
      event.altKey ||
      event.ctrlKey ||
      event.metaKey
    )
      return;
    const position = this.#visible.indexOf(branch);
    const [child] = this.#childrenOf(branch);
    const isOpen = this.#pager.rowOf(branch).ariaExpanded === 'true';
    const actions: Record<string, () => void> = {
      ArrowDown: () => this.#moveTo(this.#visible[position + 1]),
      ArrowUp: () => this.#moveTo(this.#visible[position - 1]),
      ArrowRight: () => (isOpen ? this.#moveTo(child) : this.#toggle(branch)),
      ArrowLeft: () => (isOpen ? this.#toggle(branch) : this.#moveTo(branch.parent)),
      Home: () => this.#moveTo(this.#visible[0]),
      End: () => this.#moveTo(this.#pager.shown.at(-1)),
      Enter: () => this.#toggle(branch),
      ' ': () => this.#toggle(branch),
    };
    if (event.key in actions) event.preventDefault();
    actions[event.key]?.();
  }

  #row(branch: Branch): HTMLElement {
    const { claim, worst, counts, nodes, parent } = branch;
    const level = levelOf(branch);
    const isFile = parent?.claim.files?.includes(claim) ?? false;
    const isSaidByMark = worst === 'proven' && (isFile || nodes.length > 0);
    const hasState = !claim.isGroup && !isSaidByMark;
    const row = element(
      'div',
      { role: 'treeitem', class: isFile ? 'row file' : 'row', 'aria-level': String(level), tabindex: '-1' },
      span('twisty'),
      mark(worst),
      span('name', ...nameParts(branch.name)),
      span(
        'aside',
        facts(claim.basis, age(claim.at)),
        hasState && stateLabel(claim),
        nodes.length > 0 && span('share', `${figure(counts.proven)}/${figure(counts.total)}`, bar(counts)),
      ),
      element(
        'div',
        { class: 'notes' },
        ...reasonLines(claim.reasons),
        claim.output !== undefined && element('pre', {}, claim.output),
        command(claim.next),
      ),
    );
    row.style.setProperty('--level', String(level - 1));
    this.#branchOf.set(row, branch);
    return row;
  }
}

/** In `spx/20-cart.feature`, the eye wants `cart`. */
function nameParts(name: string): Content[] {
  const [, before, slug, type] = /^((?:.*\/)?\d[\d.]*-)([^/]+)(\.[a-z]+)$/s.exec(name) ?? [];
  return slug === undefined ? [name] : [span('faint', before), slug, span('faint', type)];
}

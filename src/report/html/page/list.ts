/** Features and scenarios: a row each, which opens to show its evidence. */
import { type Claim, worstFirst } from '../../claim';
import type { Picture } from '../data';
import { button, type Content, element, span } from './dom';
import { type Filter, matches } from './filter';
import { Pager } from './pager';
import { age, command, facts, mark, stateLabel } from './parts';

const MISMATCH = /^expected (.+?), got (.*)$/s;
const OPEN_AT_FIRST = 3;

export class ListView {
  readonly element: HTMLElement;
  readonly #claims: Claim[];
  readonly #pager: Pager<Claim>;

  constructor(claims: readonly Claim[], pictures: ReadonlyMap<string, Picture>) {
    this.#claims = worstFirst(claims, ({ verdict }) => verdict);
    const startsOpen = this.#claims.slice(0, OPEN_AT_FIRST).filter(({ reasons }) => reasons.some(isMismatch));
    const list = element('div');
    this.#pager = new Pager(list, (claim) =>
      entry(claim, pictures.get(claim.id), startsOpen.includes(claim)),
    );
    this.element = element('div', {}, list, this.#pager.footer);
  }

  /** Gives the number of claims that match. */
  filter(filter: Filter): number {
    const found = this.#claims.filter((claim) => matches(claim, filter));
    this.#pager.startOver();
    this.#pager.show(found);
    return found.length;
  }
}

function isMismatch(reason: string): boolean {
  return MISMATCH.test(reason);
}

function entry(claim: Claim, picture: Picture | undefined, isOpen: boolean): HTMLElement {
  const { id, title, verdict, basis, at, reasons } = claim;
  const summary = element(
    'summary',
    { class: 'row' },
    span('twisty'),
    mark(verdict),
    span(
      'name',
      title || id,
      facts(Boolean(title) && title !== id && id, basis, age(at)),
      reasons.length > 0 && span('brief reason', reasons.join('; ')),
    ),
    span(
      'aside',
      picture?.url !== undefined &&
        element('img', { class: 'thumb', src: picture.url, alt: '', loading: 'lazy' }),
      stateLabel(claim),
    ),
  );
  const details = element('details', { class: 'entry', ...(isOpen && { open: '' }) }, summary);
  const fill = (): void => details.append(element('div', { class: 'evidence' }, ...evidence(claim, picture)));
  if (isOpen) fill();
  else details.addEventListener('toggle', fill, { once: true });
  return details;
}

function evidence(claim: Claim, picture: Picture | undefined): Content[] {
  const { id, reasons, criteria = [], output, next } = claim;
  const parts = [
    ...reasons.map(finding),
    criteria.length > 0 && element('ul', {}, ...criteria.map((text) => element('li', {}, text))),
    output !== undefined &&
      element('figure', {}, element('figcaption', {}, 'Response'), element('pre', { tabindex: '0' }, output)),
    picture &&
      element(
        'figure',
        {},
        picture.url !== undefined && enlargeable(picture.url, `Screenshot of ${id}`),
        element('figcaption', {}, picture.caption),
      ),
    command(next),
  ];
  return parts.some(Boolean) ? parts : [span('reason', 'There is nothing more to show.')];
}

function enlargeable(src: string, alt: string): HTMLElement {
  const enlarge = (): void => {
    const dialog = element('dialog', { 'aria-label': alt }, element('img', { src, alt }));
    dialog.addEventListener('click', () => dialog.close());
    dialog.addEventListener('close', () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  };
  return button('picture', enlarge, element('img', { src, alt }));
}

function finding(reason: string): HTMLElement {
  const [, expected, actual] = MISMATCH.exec(reason) ?? [];
  if (expected === undefined) return span('reason', reason);
  const side = (verdict: string, label: string, text: string | undefined): HTMLElement =>
    element('div', { class: verdict }, element('dt', {}, label), element('dd', {}, text));
  return element(
    'dl',
    { class: 'versus' },
    side('proven', 'Expected', expected),
    side('broken', 'Actual', actual),
  );
}

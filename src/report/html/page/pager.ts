import { button, element, showRows } from './dom';
import { figure } from './parts';

export const FIRST_ROWS = 150;
const MORE_ROWS = 500;

/** Draws only the start of a long list, and each row only once. That keeps the page quick at any size. */
export class Pager<Item> {
  readonly footer: HTMLElement;
  readonly #list: HTMLElement;
  readonly #draw: (item: Item) => HTMLElement;
  readonly #rows = new Map<Item, HTMLElement>();
  #items: readonly Item[] = [];
  #limit = FIRST_ROWS;

  constructor(list: HTMLElement, draw: (item: Item) => HTMLElement) {
    this.#list = list;
    this.#draw = draw;
    this.footer = element('div', { class: 'more' });
  }

  get shown(): readonly Item[] {
    return this.#items.slice(0, this.#limit);
  }

  rowOf(item: Item): HTMLElement {
    const row = this.#rows.get(item) ?? this.#draw(item);
    this.#rows.set(item, row);
    return row;
  }

  startOver(): void {
    this.#limit = FIRST_ROWS;
  }

  /** Makes sure that the next `show` draws this position. */
  reach(position: number): void {
    while (position >= this.#limit) this.#limit += MORE_ROWS;
  }

  show(items: readonly Item[]): void {
    this.#items = items;
    showRows(
      this.#list,
      this.shown.map((item) => this.rowOf(item)),
    );
    const hidden = items.length - this.#limit;
    const more = button('quiet', () => this.#showMore(), `Show more (${figure(hidden)} left)`);
    this.footer.replaceChildren(...(items.length === 0 ? ['Nothing matches.'] : hidden > 0 ? [more] : []));
  }

  #showMore(): void {
    const firstNew = this.#items[this.#limit] as Item;
    this.reach(this.#limit);
    this.show(this.#items);
    const row = this.rowOf(firstNew);
    (row.querySelector('summary') ?? row).focus();
  }
}

export type Content = Node | string | false | undefined;

/** The only way in which the page makes elements. A string becomes a text node, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...content: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...content.filter((part) => part !== false && part !== undefined));
  return made;
}

export function span(className: string, ...content: Content[]): HTMLElement {
  return element('span', { class: className }, ...content);
}

export function button(className: string, onClick: () => void, ...content: Content[]): HTMLButtonElement {
  const made = element('button', { type: 'button', class: className }, ...content);
  made.addEventListener('click', onClick);
  return made;
}

/** Leaves in place the rows that stay, so that they keep their focus and need no new layout. */
export function showRows(parent: HTMLElement, rows: readonly HTMLElement[]): void {
  const wanted = new Set<Element>(rows);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else parent.insertBefore(row, next);
  }
}

/** The script of the HTML report. It runs in the reader's browser. */
import { capitalized, headline, type Kind, KINDS, MEANINGS, tally, type Verdict } from '../../claim';
import type { PageData } from '../data';
import { button, type Content, element, span } from './dom';
import { type Filter, isNarrowing } from './filter';
import { ListView } from './list';
import { bar, command, figure, mark } from './parts';
import { TreeView } from './tree';

interface Section {
  kind: Kind;
  element: HTMLElement;
  filter(filter: Filter): number;
}

/** In the order of the bar. */
const TILES: Verdict[] = ['proven', 'broken', 'outdated', 'unverified', 'open'];

const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as PageData;
const counts = tally(KINDS.flatMap((kind) => data.claims[kind]));
const sections = KINDS.filter((kind) => data.claims[kind].length > 0).map(section);
const verdicts = new Set<Verdict>();
const search = element('input', {
  type: 'search',
  placeholder: 'Search names, reasons and responses',
  'aria-label': 'Search',
});
const matchCount = element('output', { class: 'faint' });

function applyFilter(): void {
  const filter = { verdicts, words: search.value.toLowerCase().split(/\s+/).filter(Boolean) };
  const found = sections.reduce((sum, each) => sum + each.filter(filter), 0);
  matchCount.value = isNarrowing(filter) ? `${figure(found)} of ${figure(counts.total)}` : '';
}

function section(kind: Kind): Section {
  const claims = data.claims[kind];
  const own = tally(claims);
  const view =
    kind === 'tests'
      ? new TreeView(claims)
      : new ListView(claims, new Map(kind === 'features' ? data.pictures : []));
  const tools =
    view instanceof TreeView
      ? [
          button('quiet', () => view.openAll(true), 'Expand'),
          button('quiet', () => view.openAll(false), 'Collapse'),
        ]
      : [span('source', data.sources[kind])];
  const header = element(
    'header',
    {},
    element('h2', {}, capitalized(kind)),
    ...tools,
    span('share', `${figure(own.proven)}/${figure(own.total)}`, bar(own)),
  );
  return {
    kind,
    element: element('section', { id: kind, 'aria-label': capitalized(kind) }, header, view.element),
    filter: (filter) => view.filter(filter),
  };
}

function tile(verdict: Verdict): HTMLElement {
  const toggle = (): void => {
    if (!verdicts.delete(verdict)) verdicts.add(verdict);
    made.ariaPressed = String(verdicts.has(verdict));
    applyFilter();
  };
  const icon = mark(verdict);
  icon.ariaHidden = 'true';
  const made = button(
    `tile ${verdict}`,
    toggle,
    span('amount', icon, element('b', {}, figure(counts[verdict])), ` ${capitalized(verdict)}`),
    span('meaning', MEANINGS[verdict]),
  );
  made.ariaPressed = 'false';
  made.disabled = counts[verdict] === 0;
  return made;
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

function body(): Content[] {
  if (sections.length === 0)
    return [element('p', {}, 'There are no tests, features or scenarios here. ', command('spx init'))];
  const column = (inside: Section[]): Content =>
    inside.length > 0 && element('div', { class: 'column' }, ...inside.map((each) => each.element));
  const links = sections.map(({ kind }) => element('a', { href: `#${kind}` }, capitalized(kind)));
  return [
    bar(counts),
    element('div', { class: 'tiles', role: 'group', 'aria-label': 'Show only' }, ...TILES.map(tile)),
    element(
      'div',
      { class: 'tools' },
      element('label', {}, search, element('kbd', { 'aria-hidden': 'true' }, '/')),
      matchCount,
      links.length > 1 && element('nav', {}, ...links),
    ),
    element('div', { class: 'columns' }, column(sections.slice(0, 1)), column(sections.slice(1))),
  ];
}

search.addEventListener('input', applyFilter);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
  search.select();
});

const theme = button('theme', switchTheme);
theme.title = theme.ariaLabel = 'Switch between light and dark';
applyFilter();
document.body.prepend(
  element(
    'main',
    {},
    element('div', { class: 'masthead' }, span('brand', 'spx'), span('project', data.project), theme),
    element('h1', {}, headline(counts)),
    element('p', { class: 'origin' }, data.origin),
    ...body(),
  ),
);

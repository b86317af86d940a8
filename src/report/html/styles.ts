/** The page's style sheet. A verdict's class sets `--tone`, which everything inside it draws with. */
const BASE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f7f4, #111316);
  --card: light-dark(#ffffff, #191c20);
  --line: light-dark(#e6e6e1, #2a2e34);
  --wash: light-dark(#f4f4f1, #22262b);
  --text: light-dark(#1c1f23, #e7e9ec);
  --soft: light-dark(#666c75, #9aa1ab);
  --focus: light-dark(#2563eb, #7aa7ff);
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'Liberation Mono', monospace;
  scroll-padding-top: 72px;
}
.proven { --tone: light-dark(#19784d, #55c48f); --fill: light-dark(#35a672, #3fa877); }
.broken { --tone: light-dark(#c2303a, #ff8288); --fill: light-dark(#e0525a, #e5636a); }
.outdated { --tone: light-dark(#8f5f00, #e9b750); --fill: light-dark(#eab040, #d9a441); }
.unverified { --tone: light-dark(#5659c4, #a5a8f7); --fill: light-dark(#9497e8, #8386dc); }
.open { --tone: var(--soft); --fill: light-dark(#d2d4d6, #464c55); }
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 14px/20px system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif;
}
main, #plain { max-width: 1320px; margin: 0 auto; padding: 28px 32px 64px; }
main ~ #plain { display: none; }
button, input { font: inherit; color: inherit; }
button { padding: 0; border: 0; background: none; cursor: pointer; }
:focus-visible { outline: 2px solid var(--focus); outline-offset: -2px; }
pre, code, dd { font: 12px/18px var(--mono); }
pre, dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.faint, .facts, .source, .reason, .meaning, .origin, figcaption, .more { color: var(--soft); }
`;

const OVERVIEW = `
.masthead { display: flex; align-items: center; gap: 10px; }
.brand { padding: 1px 7px 3px; border-radius: 6px; background: var(--text); color: var(--page); font-weight: 700; }
.project { font-weight: 600; overflow-wrap: anywhere; }
.theme { flex: none; display: grid; place-items: center; width: 32px; height: 32px; margin-left: auto; border-radius: 8px; }
.theme::before {
  content: ''; width: 13px; height: 13px; border: 1.5px solid var(--soft); border-radius: 50%;
  background: linear-gradient(90deg, var(--soft) 50%, transparent 50%);
}
h1 { margin: 14px 0 4px; font-size: 32px; line-height: 40px; font-weight: 650; letter-spacing: -0.02em; }
.origin { margin: 0 0 18px; }
.bar { display: flex; gap: 1px; width: 56px; height: 6px; border-radius: 5px; overflow: hidden; }
.bar > * { flex-basis: 3px; background: var(--fill); print-color-adjust: exact; }
main > .bar { gap: 3px; width: 100%; height: 10px; }
main > .bar > * { flex-basis: 6px; }
.tiles { display: grid; grid-template-columns: repeat(5, 1fr); gap: 10px; margin-top: 16px; }
.tile {
  display: grid; align-content: start; gap: 2px; padding: 11px 14px; text-align: left;
  border: 1px solid var(--line); border-radius: 10px; background: var(--card);
}
.tile:enabled:hover { border-color: var(--fill); }
.tile[aria-pressed='true'] { border-color: var(--tone); background: color-mix(in srgb, var(--fill) 12%, var(--card)); }
.tile:disabled { background: none; color: var(--soft); cursor: default; }
.tile:disabled .mark { filter: grayscale(1); opacity: 0.4; }
.amount { display: flex; align-items: center; gap: 7px; font-weight: 500; }
.amount b { font-size: 20px; line-height: 26px; font-weight: 650; }
.meaning { font-size: 12px; line-height: 16px; }
.tools { position: sticky; top: 0; z-index: 2; display: flex; align-items: center; gap: 12px; padding: 14px 0; background: var(--page); }
.tools label { position: relative; flex: 0 1 380px; min-width: 0; }
.tools input { width: 100%; height: 36px; padding: 0 12px; border: 1px solid var(--line); border-radius: 9px; background: var(--card); }
.tools kbd { position: absolute; top: 8px; right: 9px; padding: 0 6px; border-radius: 5px; background: var(--wash); color: var(--soft); font: 12px/20px var(--mono); }
.tools input:not(:placeholder-shown) + kbd { display: none; }
.tools output { white-space: nowrap; }
nav { display: flex; gap: 2px; margin-left: auto; }
nav a, .quiet { padding: 3px 8px; border-radius: 6px; color: var(--soft); font-size: 13px; text-decoration: none; }
nav a:hover, .quiet:hover, .theme:hover { background: var(--line); color: var(--text); }
`;

const MARKS = `
.mark { position: relative; flex: none; width: 16px; height: 16px; border-radius: 50%; background: var(--fill); print-color-adjust: exact; }
.mark::before, .mark::after { content: ''; position: absolute; border: 0 solid var(--card); }
.mark.proven::before { inset: 3px 5.5px 5px; border-width: 0 2px 2px 0; rotate: 45deg; }
.mark.broken::before, .mark.broken::after { inset: 3.5px 7px; border-left-width: 2px; rotate: 45deg; }
.mark.broken::after { rotate: -45deg; }
.mark.outdated::before { inset: 3px 4px 6px 7px; border-width: 0 0 2px 2px; }
.mark.unverified, .mark.open { background: none; border: 2px solid var(--fill); }
.mark.unverified::before { inset: 3px; border-width: 3px; border-color: var(--fill); border-radius: 50%; }
.mark.open { border-color: color-mix(in srgb, var(--soft) 60%, var(--card)); }
.twisty { width: 12px; height: 20px; display: grid; place-items: center; }
[aria-expanded] > .twisty::before, summary > .twisty::before {
  content: ''; width: 5px; height: 5px; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
[aria-expanded='true'] > .twisty::before, [open] > summary > .twisty::before { rotate: 45deg; }
.state {
  padding: 0 8px; border-radius: 10px; color: var(--tone); font-size: 12px; font-weight: 500; white-space: nowrap;
  background: color-mix(in srgb, var(--fill) 14%, transparent);
}
.state.proven { background: none; padding-right: 0; }
.share { display: flex; align-items: center; gap: 8px; color: var(--soft); font-size: 12px; font-variant-numeric: tabular-nums; }
`;

const ROWS = `
.columns { display: flex; align-items: start; gap: 16px; }
.column { flex: 1; min-width: 0; display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
section { border: 1px solid var(--line); border-radius: 12px; background: var(--card); overflow: clip; }
section > header { display: flex; align-items: center; gap: 2px; height: 46px; padding: 0 16px; border-bottom: 1px solid var(--line); }
section > header .share { margin-left: auto; padding-left: 10px; }
h2 { margin: 0 10px 0 0; font-size: 15px; font-weight: 650; }
.source { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-size: 13px; }
[role='tree'] { padding: 6px 0; }
[role='tree']:empty, .more:empty, .notes:empty, [open] .reason.brief { display: none; }
.row {
  display: grid; grid-template-columns: 12px 16px minmax(0, 1fr) auto; column-gap: 8px; align-items: start;
  padding: 6px 16px 6px calc(12px + min(var(--level, 0), 10) * var(--indent, 20px));
}
.row[aria-expanded], summary.row { cursor: pointer; }
.row[aria-expanded]:hover, summary.row:hover { background: color-mix(in srgb, var(--wash) 60%, transparent); }
.row > .mark { margin-top: 2px; }
.name, .reason, li, figcaption { overflow-wrap: anywhere; unicode-bidi: isolate; }
.name { font-weight: 500; }
.name * { font-weight: 400; }
.file .name { font: 12px/20px var(--mono); }
.file > .mark { scale: 0.75; }
.aside { display: flex; align-items: center; gap: 10px; min-height: 20px; }
.facts { font-size: 12px; }
.notes { grid-column: 3 / -1; display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; padding-bottom: 2px; }
.reason { display: block; font-size: 13px; line-height: 18px; }
.rest { justify-self: start; text-decoration: underline dotted; }
.command { justify-self: start; padding: 2px 7px; border-radius: 6px; background: var(--wash); overflow-wrap: anywhere; user-select: all; cursor: text; }
[aria-expanded='false'] .command { display: none; }
main pre { max-height: 280px; margin-top: 2px; padding: 8px 10px; border-radius: 8px; background: var(--wash); overflow: auto; cursor: text; }
.entry + .entry { border-top: 1px solid var(--line); }
summary.row { padding-block: 9px; list-style: none; }
summary::-webkit-details-marker { display: none; }
summary .facts { display: block; line-height: 18px; }
summary .aside { align-items: start; }
.reason.brief { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
.thumb { width: 68px; height: 38px; border-radius: 5px; object-fit: cover; object-position: top; }
.thumb + .state { min-width: 72px; text-align: right; }
.thumb + .state:not(.proven) { text-align: center; }
img { border: 1px solid var(--line); }
.evidence { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 2px 16px 14px 56px; }
.evidence :is(ul, figure, dl) { margin: 0; }
.evidence ul { padding-left: 16px; font-size: 13px; }
.evidence img { display: block; max-width: 100%; margin-bottom: 4px; border-radius: 8px; }
.picture { display: block; cursor: zoom-in; outline-offset: 2px; }
dialog { max-width: 96vw; max-height: 94vh; padding: 0; border: 0; border-radius: 10px; cursor: zoom-out; }
dialog img { display: block; max-width: 100%; border: 0; }
dialog::backdrop { background: rgb(0 0 0 / 0.7); }
figcaption, dt { font-size: 12px; }
.versus { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; }
.versus > * { min-width: 0; padding: 5px 10px 7px; border-radius: 8px; background: color-mix(in srgb, var(--fill) 10%, transparent); }
dt { color: var(--tone); font-weight: 600; }
.more { padding: 12px; text-align: center; }
`;

const SMALL_SCREENS = `
@media (max-width: 1040px) {
  .columns { flex-direction: column; align-items: stretch; }
}
@media (max-width: 760px) {
  main { padding: 16px 12px 40px; --indent: 10px; }
  h1 { font-size: 25px; line-height: 32px; }
  .tiles { display: flex; flex-wrap: wrap; gap: 6px; }
  .tile { padding: 5px 10px; }
  .amount b { font-size: 15px; }
  .tools { flex-wrap: wrap; gap: 6px; padding: 10px 0; position: static; }
  .tools label { flex: 1 1 220px; }
  .tools input { font-size: 16px; }
  .meaning, .tools kbd, .share .bar, .aside .facts { display: none; }
  nav { margin-left: -8px; flex-basis: 100%; }
  .row { column-gap: 6px; padding-right: 12px; }
  summary .aside { flex-direction: column-reverse; align-items: end; gap: 4px; }
  .evidence { padding-left: 16px; }
  .versus { grid-template-columns: 1fr; }
}
@media (forced-colors: active) {
  .mark, .bar > * { forced-color-adjust: none; }
}
@media print {
  .tools, .theme, .quiet { display: none; }
}
`;

export const STYLES: string = BASE + OVERVIEW + MARKS + ROWS + SMALL_SCREENS;

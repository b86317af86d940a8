import { type Standing, troubleOf } from '../../guard/turn/standing';
import { count, type Line } from '../lines';
import { summaryText } from './features';
import { overviewLines } from './scenario-overview';

/** Of each kind, so that the whole stays within 20 lines. */
const SHOWN = 4;

/** What an agent is told at the start of a conversation: what is broken, what is next, and the commands. */
export function briefingLines(standing: Standing): Line[] {
  const { scenarios, errors } = standing;
  const lines = [
    ...errors.slice(0, 2).map((error) => `Cannot be read: ${error}`),
    ...treeLines(standing),
    ...featureLines(standing),
    ...(scenarios ? overviewLines(scenarios) : []),
  ];
  const opening =
    'spx guards this project: a pass needs evidence. A pass or a record that is written without it is denied or put back.';
  return lines.length > 0 ? [opening, ...lines] : [];
}

function treeLines({ nodes }: Standing): Line[] {
  if (nodes.length === 0) return [];
  const troubled = (['failing', 'stale', 'outdated'] as const).flatMap((kind) =>
    nodes.filter((node) => troubleOf(node) === kind),
  );
  const amount = (state: string): number => nodes.filter(({ local }) => local === state).length;
  return [
    `Tests: ${count(nodes.length, 'node')}, ${amount('recorded')} recorded, ${amount('pending')} pending, ${troubled.length} to look at (spx status).`,
    ...troubled.slice(0, SHOWN).map((node) => {
      const trouble = troubleOf(node);
      return `  ${trouble} ${node.path}: ${trouble === 'stale' ? node.reasons[0] : node.evidenceReason}`;
    }),
    'After editing code, run "spx check --changed". After adding or editing tests, run "spx record --all --changed".',
  ];
}

function featureLines({ features }: Standing): Line[] {
  if (!features) return [];
  const { list, summary, attention, next } = features;
  return [
    `Features (${list}): ${summaryText(summary)}`,
    ...attention
      .slice(0, SHOWN)
      .map(({ id, name, status, evidence }) => `  ${status === 'passed' ? evidence : status} ${id}: ${name}`),
    ...(next
      ? [`Up next: ${next.id} ${next.name}. "spx feature next" shows it, and what would prove it.`]
      : []),
    'To pass an entry, run "spx feature verify ID". One without "verify" first needs screenshots/ID.png, taken and then viewed.',
    'If one cannot be done, run: spx feature block ID --reason "..."',
  ];
}

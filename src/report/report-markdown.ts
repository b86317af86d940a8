/** The report for a pull request or a job summary: what is not proven comes first, and its size is bounded. */
import { clip } from '../scenarios/judge/excerpt';
import {
  capitalized,
  type Claim,
  type Claims,
  headline,
  type Kind,
  KINDS,
  VERDICTS,
  worstFirst,
} from './claim';
import { codeBlock, escapeMarkdown, heading, markdownDocument, table } from './markdown';
import type { Report } from './model';
import { originOf, sourcesOf } from './origin';
import { firstFew } from './text/tree';

const ROWS_SHOWN = 200;
const OUTPUTS_SHOWN = 10;
const CELL_LENGTH = 300;
const OUTPUT_LENGTH = 3000;

export function reportMarkdown(report: Report, claims: Claims): string {
  const { summary } = report;
  const kinds = KINDS.filter((kind) => claims[kind].length > 0);
  const counts = kinds.map((kind) => [
    capitalized(kind),
    ...VERDICTS.map((verdict) => String(summary[kind][verdict])),
  ]);
  const urgent = worstFirst(
    kinds.flatMap((kind) => claims[kind]),
    ({ verdict }) => verdict,
  );
  const next = urgent.find((claim) => claim.next !== undefined && !claim.isGroup)?.next;
  return markdownDocument([
    heading(1, `${report.project}: ${headline(summary)}`),
    escapeMarkdown(originOf(report)),
    ...(kinds.length > 0 ? [table(['Claims', ...VERDICTS.map(capitalized)], counts)] : []),
    ...kinds.flatMap((kind) => section(kind, sourcesOf(report)[kind], claims[kind])),
    ...(next === undefined ? [] : ['Next:', codeBlock(next)]),
  ]);
}

function section(kind: Kind, source: string | undefined, claims: Claim[]): string[] {
  const counted = worstFirst(
    claims.filter(({ isGroup }) => !isGroup),
    ({ verdict }) => verdict,
  );
  const hidden = counted.length - ROWS_SHOWN;
  const failures = counted
    .flatMap((claim) => claim.files ?? claim)
    .filter(({ verdict, output }) => verdict === 'broken' && output);
  return [
    heading(2, [capitalized(kind), source].filter(Boolean).join(': ')),
    table(['Verdict', 'Claim', 'State', 'Why'], counted.slice(0, ROWS_SHOWN).map(row)),
    ...(hidden > 0 ? [`… and ${hidden} more, none of them worse. The other formats list them all.`] : []),
    ...failures
      .slice(0, OUTPUTS_SHOWN)
      .flatMap(({ id, output = '' }) => [
        heading(3, clip(id, CELL_LENGTH)),
        codeBlock(clip(output, OUTPUT_LENGTH)),
      ]),
  ];
}

function row({ id, title, verdict, state, reasons }: Claim): string[] {
  const name = title && title !== id ? `${id}: ${title}` : id;
  return [capitalized(verdict), name, state, firstFew(reasons).join('; ')].map((cell) =>
    clip(cell, CELL_LENGTH),
  );
}

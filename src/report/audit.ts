/** An audit as Markdown, for a job summary or a comment on a pull request. */
import type { AuditResult } from '../audit/audit';
import { codeBlock, escapeMarkdown, heading, markdownDocument, table } from './markdown';
import { auditScope, auditVerdict, placeText } from './text/audit';

/** GitHub drops a whole job summary that is over 1 MiB. */
const MOST_ROWS = 100;
const MOST_OUTPUTS = 10;
const LONGEST_TEXT = 1000;

export function auditMarkdown(result: AuditResult): string {
  const { findings, review } = result;
  const findingRows = findings.map((finding) => [
    finding.accepted ? `${finding.rule} (accepted)` : finding.rule,
    placeText(finding),
    [finding.message, finding.instead].join(' '),
  ]);
  const outputs = findings
    .filter(({ output }) => output)
    .slice(0, MOST_OUTPUTS)
    .flatMap(({ id, file, output = '' }) => [
      heading(3, `Output of ${id ?? file}`),
      codeBlock(output.slice(-4 * LONGEST_TEXT)),
    ]);
  const mayBeAccepted = findings.filter(({ acceptable, accepted }) => acceptable && !accepted).length;
  const reviewRows = review.map((remark) => [placeText(remark), remark.message]);
  return markdownDocument([
    heading(2, `spx: ${auditVerdict(result)}`),
    escapeMarkdown(auditScope(result)),
    ...shortTable(['Finding', 'Where', 'What'], findingRows),
    ...(mayBeAccepted > 0 ? [`A maintainer can pass ${mayBeAccepted} of these with \`--accept\`.`] : []),
    ...outputs,
    ...(review.length > 0 ? [heading(3, 'For review'), ...shortTable(['Where', 'What'], reviewRows)] : []),
  ]);
}

function shortTable(header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, MOST_ROWS).map((row) => row.map((cell) => cell.slice(0, LONGEST_TEXT)));
  return [
    table(header, shown),
    ...(rows.length > MOST_ROWS ? [`… and ${rows.length - MOST_ROWS} more.`] : []),
  ];
}

import type { AuditResult } from '../../audit/audit';
import type { AuditFinding, Place, Remark } from '../../audit/findings';
import { groupBy } from '../../project/collections';
import { shellQuote } from '../../project/process';
import { block, count, type Line, nextStep, styled } from '../lines';

const SHOWN_PER_RULE = 15;
const OUTPUT_LINES = 12;

export function auditLines(result: AuditResult): Line[] {
  const { findings, review, ok } = result;
  const groups = [...groupBy(findings, ({ rule }) => rule).values()];
  const remarks = review.slice(0, SHOWN_PER_RULE).map(remarkLine);
  const next = nextCommand(result);
  return [
    ...groups.flatMap((group) => [
      ...group.slice(0, SHOWN_PER_RULE).flatMap(findingLines),
      ...more(group),
      '',
    ]),
    ...(review.length > 0 ? [styled('bold', 'For review:'), ...remarks, ...more(review), ''] : []),
    styled(ok ? 'green' : 'red', auditVerdict(result)),
    styled('dim', auditScope(result)),
    ...(next === undefined ? [] : [next]),
  ];
}

export function auditVerdict({ ok, findings }: AuditResult): string {
  const accepted = findings.filter((finding) => finding.accepted).length;
  const standing = findings.length - accepted;
  const counts = [
    ...(ok ? [] : [count(standing, 'finding')]),
    ...(accepted > 0 ? [`${accepted} accepted`] : []),
  ];
  return `Audit ${ok ? 'passed' : 'failed'}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`;
}

/** What was looked at, so that a pass over nothing does not read like a pass over much. */
export function auditScope({ base, mergeBase, passes, rerun }: AuditResult): string {
  const ran = `${count(rerun.checks, 'check')} and ${count(rerun.tests, 'test file')} run again`;
  return `Compared with ${base} at ${mergeBase.slice(0, 7)}: ${count(passes.length, 'proven pass', 'proven passes')}, ${ran}.`;
}

export function placeText({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

function findingLines(finding: AuditFinding): Line[] {
  const { rule, accepted, message, output, instead } = finding;
  const mark = accepted ? styled('yellow', `! ${rule}, accepted`) : styled('red', `✗ ${rule}`);
  return [
    [mark, `  ${placeText(finding)}`],
    `  ${message}`,
    ...(output ? block(output, '    ', OUTPUT_LINES) : []),
    ...(instead ? [styled('dim', `  ${instead}`)] : []),
  ];
}

function remarkLine(remark: Remark): Line {
  return `- ${placeText(remark)}  ${remark.message}`;
}

function more(items: readonly unknown[]): Line[] {
  const hidden = items.length - SHOWN_PER_RULE;
  return hidden > 0 ? [styled('dim', `… and ${hidden} more. --json lists them all.`)] : [];
}

function nextCommand({ ok, findings, base }: AuditResult): Line | undefined {
  const [first] = findings;
  if (ok || !first) return undefined;
  if (first.acceptable)
    return `Undo these changes, or ask a maintainer for: spx audit --base ${shellQuote(base)} --accept`;
  if (first.id !== undefined) return nextStep(`spx feature verify ${shellQuote(first.id)}`);
  return nextStep(
    `${first.rule === 'local-state' ? 'git rm -r --cached' : 'spx test'} ${shellQuote(first.file)}`,
  );
}

import type { Report } from './model';
import { reportJUnit } from './report-junit';
import { reportMarkdown } from './report-markdown';
import { claimsOf } from './verdicts';

export const REPORT_FORMATS = ['html', 'junit', 'md', 'json'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface RenderOptions {
  /** The project's root, from which a page takes its screenshots. */
  root?: string | undefined;
}

export async function renderReport(
  report: Report,
  format: ReportFormat,
  { root }: RenderOptions = {},
): Promise<string> {
  if (format === 'json') return `${JSON.stringify(report, null, 2)}\n`;
  const claims = claimsOf(report);
  if (format === 'html') return (await import('./html/document')).reportHtml(report, claims, root);
  return format === 'junit' ? reportJUnit(report, claims) : reportMarkdown(report, claims);
}

/** GitHub Actions workflow commands. A name or a message can neither end one nor start another. */
import { posix } from 'node:path';
import type { AuditResult } from '../audit/audit';
import { uniqueName } from '../project/hash';
import { childPath } from '../project/paths';
import { RECORD_FILE } from '../project/root';
import type { CheckResult } from '../tree/check';
import { type Line, renderLines } from './lines';

export interface Annotation {
  level: 'error' | 'warning' | 'notice';
  title: string;
  /** Relative to the project root. */
  file?: string | undefined;
  line?: number | undefined;
  message: string;
}

const LONGEST_MESSAGE = 4000;

/** The usual text for the job's log, then the annotations. `folder` leads from the top of the repository to the root. */
export function githubOutput(log: Line[], annotations: Annotation[], folder: string): string {
  // The log quotes what tests printed, and the runner would obey a command in it.
  const token = `spx-${uniqueName()}`;
  const commands = annotations.map((annotation) => `${formatAnnotation(annotation, folder)}\n`);
  return `::stop-commands::${token}\n${renderLines(log)}::${token}::\n${commands.join('')}`;
}

function formatAnnotation({ level, title, file, line, message }: Annotation, folder: string): string {
  const properties = Object.entries({ file: file && posix.join(folder, file), line, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escapeData(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(',')}::${escapeData(message.slice(0, LONGEST_MESSAGE))}`;
}

function escapeData(text: string): string {
  return renderLines(text.split(/\r?\n/)).trimEnd().replace(/[%\n]/g, encodeURIComponent);
}

export function auditAnnotations({ findings, review }: AuditResult): Annotation[] {
  return [
    ...findings.map(({ rule, accepted, file, line, message, output, instead }): Annotation => ({
      level: accepted ? 'warning' : 'error',
      title: `spx audit: ${rule}${accepted ? ' (accepted)' : ''}`,
      file,
      line,
      message: [message, instead, output].filter(Boolean).join('\n'),
    })),
    ...review.map((remark): Annotation => ({ level: 'notice', title: 'spx audit: for review', ...remark })),
  ];
}

export function checkAnnotations({ nodes, tests, strays, shard }: CheckResult): Annotation[] {
  // Every shard sees what is stale, and one is enough to say so.
  const isFirst = (shard?.index ?? 1) === 1;
  const error = (title: string, file: string, lines: (string | undefined)[]): Annotation => ({
    level: 'error',
    title: `spx check: ${title}`,
    file,
    message: lines.filter(Boolean).join('\n') || title,
  });
  return [
    ...tests
      .filter(({ outcome, excused }) => outcome !== 'passed' && !excused)
      .map(({ file, outcome, reason, failures = [] }) =>
        error(outcome, file, [reason, ...failures.flatMap(({ name, message }) => [name, message])]),
      ),
    ...nodes
      .filter(({ local }) => local === 'regressed' || (isFirst && local === 'stale'))
      .map(({ path, local, reasons, next }) =>
        error(local, childPath(path, RECORD_FILE), [...reasons, next && `Next: ${next}`]),
      ),
    ...strays
      .filter(({ hasRecord }) => isFirst && hasRecord)
      .map(({ path, reason }) => error('stray record', path, [`${path} ${reason}.`])),
  ];
}

import type { ReportedTest, ScenarioReport } from '../scenarios/results';
import { type JUnitCase, junitDocument, type JUnitSuite } from './junit';
import { codeBlock, escapeMarkdown, heading, markdownDocument, table } from './markdown';
import { summaryText } from './text/scenario-overview';

const CONDITIONS = {
  idle: 'The run was aborted.',
  running: 'The run is not finished.',
  paused: 'The run is paused.',
  completed: 'The run is complete.',
};

/** Markdown blocks, failures first. `level` is that of the top heading. */
function scenariosMarkdown(report: ScenarioReport, level: number = 1): string[] {
  const { test_file, mode, summary, tests, variables, started_at, suite_changed } = report;
  const section = (title: string, blocks: string[]): string[] =>
    blocks.length > 0 ? [heading(level + 1, title), ...blocks] : [];
  const failure = ({ id, description, error = '', response }: ReportedTest): string[] => [
    heading(level + 2, id),
    ...(description ? [escapeMarkdown(description)] : []),
    codeBlock(error),
    ...(response ? ['Response:', codeBlock(response)] : []),
  ];
  const row = ({
    id,
    category = '',
    status,
    duration_ms: ms,
    description = '',
    error,
  }: ReportedTest): string[] => [
    id,
    status === 'skipped' && error ? `skipped: ${error}` : status,
    ms === undefined || status === 'skipped' ? '' : `${(ms / 1000).toFixed(2)} s`,
    category,
    description,
  ];
  const values = Object.entries(variables);
  return [
    heading(level, `Scenarios: ${test_file}`),
    `**${summaryText(summary)}.** ${CONDITIONS[mode]} It started at ${escapeMarkdown(String(started_at))}.`,
    ...(suite_changed ? ['The suite has changed since then.'] : []),
    ...section('Failures', tests.filter(({ status }) => status === 'failed').flatMap(failure)),
    ...section('Tests', [table(['Test', 'Status', 'Time', 'Category', 'Description'], tests.map(row))]),
    ...section('Variables', values.length > 0 ? [table(['Name', 'Value'], values)] : []),
  ];
}

/** A test that never ran is an error, so that an unfinished run cannot look green in CI. */
const OUTCOMES: Record<ReportedTest['status'], JUnitCase['outcome']> = {
  passed: 'passed',
  failed: 'failure',
  skipped: 'skipped',
  pending: 'error',
  running: 'error',
};

function scenariosJUnit({ test_file: name = '', started_at, mode, tests }: ScenarioReport): JUnitSuite {
  return {
    name,
    timestamp: started_at,
    cases: tests.map(({ id, category, status, error, response, duration_ms }) => ({
      name: id,
      classname: category ?? name,
      outcome: OUTCOMES[status],
      message: OUTCOMES[status] === 'error' ? `Not run. ${CONDITIONS[mode]}` : error,
      output: response,
      durationMs: duration_ms,
    })),
  };
}

export function scenariosDocument(
  report: ScenarioReport,
  format: 'md' | 'markdown' | 'json' | 'junit',
): string {
  if (format === 'json') return `${JSON.stringify(report, null, 2)}\n`;
  if (format === 'junit') return junitDocument('spx scenarios', [scenariosJUnit(report)]);
  return markdownDocument(scenariosMarkdown(report));
}

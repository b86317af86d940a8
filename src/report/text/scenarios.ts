import type { ControlResult } from '../../scenarios/control';
import type { InitResult } from '../../scenarios/init';
import type { LintResult } from '../../scenarios/lint';
import type { Progress, TestResult } from '../../scenarios/progress';
import type { ScenarioStatus } from '../../scenarios/results';
import type { RunAllResult } from '../../scenarios/run-all';
import type { Handout, StepResult } from '../../scenarios/step';
import { block, count, type Line, nextStep, type Span, styled } from '../lines';
import { summaryText } from './scenario-overview';

const FAILURES_SHOWN = 10;
const VALIDATE = 'spx scenario validate "RESPONSE"';

const LABELS: Record<TestResult['status'], Span> = {
  passed: styled('green', 'PASS'),
  failed: styled('red', 'FAIL'),
  skipped: styled('yellow', 'SKIP'),
  pending: 'PENDING',
  running: 'RUNNING',
};

export function resultLines({ id, status, error }: TestResult): Line[] {
  if (status === 'skipped') return [[LABELS[status], ` ${id}${error ? `: ${error}` : ''}`]];
  return [[LABELS[status], ` ${id}`], ...(error ? block(error, '  ', 20) : [])];
}

export function progressLine({ mode, test_file, summary }: Progress): Line {
  if (test_file === undefined) return 'No test run (idle).';
  return `${summaryText(summary)} (${test_file}, ${mode === 'idle' ? 'aborted, idle' : mode})`;
}

function nextCommand({ mode, test_file, current }: Progress): string {
  if (test_file === undefined) return 'spx scenario init';
  if (mode === 'running') return 'spx scenario next';
  return mode === 'paused' && current ? 'spx scenario resume' : 'spx scenario report';
}

function closing(progress: Progress): Line[] {
  return [progressLine(progress), nextStep(nextCommand(progress))];
}

/** The question for someone who starts a run while another is in progress. */
export function resumeOffer({ summary, current_index }: Progress): Line[] {
  return [
    'Test run in progress detected.',
    `  ${summary.total - summary.pending}/${summary.total} tests completed`,
    '',
    'Options:',
    `  - Type 'resume' to continue from test ${current_index + 1}`,
    "  - Type 'reset' to start fresh",
  ];
}

export function initLines(result: InitResult): Line[] {
  if (!result.ok)
    return [...resumeOffer(result), '', nextStep('spx scenario resume, or spx scenario init --reset')];
  return [...startLines(result), nextStep('spx scenario next, or spx scenario run-all')];
}

export function startLines({
  notes,
  test_file,
  summary,
  current_index,
}: Progress & { notes: string[] }): Line[] {
  const tests = `${count(summary.total, 'test')} of ${test_file}`;
  return [
    ...notes,
    current_index > 0 ? `Resuming ${tests} at test ${current_index + 1}.` : `Started ${tests}.`,
  ];
}

export function controlLines(result: ControlResult | InitResult): Line[] {
  return [...result.notes, ...closing(result)];
}

function handoutLines(
  { id, description, action, missing }: Handout,
  { current_index, summary }: Progress,
): Line[] {
  return [
    styled('bold', `Test ${current_index + 1}/${summary.total}: ${id}`),
    ...(description ? block(description, '') : []),
    '',
    ...block(action, ''),
    '',
    ...missing.map((name) => styled('yellow', `No test saved \${${name}}, so this test will fail.`)),
  ];
}

export function stepLines(step: StepResult): Line[] {
  const results = step.results.flatMap(resultLines);
  return [
    ...results,
    ...(step.test ? [...handoutLines(step.test, step), nextStep(VALIDATE)] : closing(step)),
  ];
}

function failureLines(failed: TestResult[]): Line[] {
  const more = failed.length - FAILURES_SHOWN;
  return [
    ...failed.slice(0, FAILURES_SHOWN).flatMap(resultLines),
    ...(more > 0 ? [`… and ${more} more failed`] : []),
  ];
}

export function statusLines(status: ScenarioStatus): Line[] {
  const { failed, notes, current, current_index, summary, mode, suite_changed } = status;
  const isLive = current && mode !== 'idle';
  return [
    ...failureLines(failed),
    ...notes,
    progressLine(status),
    ...(isLive ? [`Test ${current_index + 1}/${summary.total}: ${current.id} (${current.status})`] : []),
    nextStep(isLive && suite_changed ? 'spx scenario resume' : nextCommand(status)),
  ];
}

export function variableLines(variables: Record<string, string>): Line[] {
  const lines = Object.entries(variables).flatMap(([name, value]) =>
    value.includes('\n') ? [`${name} =`, ...block(value, '  ')] : [`${name} = ${value}`],
  );
  return lines.length > 0 ? lines : ['No variables have been captured.'];
}

/** Follows the results, which were printed as they came. */
export function runAllLines(result: RunAllResult): Line[] {
  const failed = result.tests.filter(({ status }) => status === 'failed').map(({ id }) => id);
  return [...(failed.length > 0 ? [[styled('red', 'Failed: '), failed.join(', ')]] : []), ...closing(result)];
}

export function lintLines({ file, tests, findings }: LintResult): Line[] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const warnings = findings.filter(({ severity }) => severity === 'warning');
  const isEchoed = errors.some(({ rule }) => rule === 'met-by-echo');
  return [
    ...[...errors, ...warnings].map(({ id, line, severity, message }): Line => [
      `${file}:${line}: `,
      styled(severity === 'error' ? 'red' : 'yellow', severity),
      `: ${id} ${message}`,
    ]),
    `${count(tests, 'test')}: ${count(errors.length, 'error')}, ${count(warnings.length, 'warning')}`,
    ...(isEchoed
      ? ['Expect something that the action does not say, or judge what was done: tool_called, tool_output.']
      : []),
  ];
}

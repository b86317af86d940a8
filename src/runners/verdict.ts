/** The one rule for what counts as a pass, whichever runner reported. Pure. */
import type { FileReport, ReportEvent } from './protocol';
import { ALL_SKIPPED, type Failure, type TestResult } from './result';

/** One start of a runner, and how it ended. */
export interface Attempt {
  files: string[];
  /** With paths relative to the project root. */
  events: ReportEvent[];
  /** Why the process ended, unless it exited with 0. */
  ending: string | undefined;
  /** spx ended it for making no progress. */
  timedOut: boolean;
  /** The end of what it printed. */
  output: string;
}

export interface Verdicts {
  results: TestResult[];
  /** Groups of files that the attempt says nothing certain about, each to be run again. */
  again: string[][];
}

interface Tally {
  starts: number;
  reports: FileReport[];
  faults: Failure[];
}

export function judgeAttempt(attempt: Attempt): Verdicts {
  const { files, events, ending } = attempt;
  const tallies = new Map(
    files.map((file): [string, Tally] => [file, { starts: 0, reports: [], faults: [] }]),
  );
  const strayFaults: Failure[] = [];
  for (const event of events) {
    const tally = 'file' in event ? tallies.get(event.file ?? '') : undefined;
    if (event.type === 'fault') (tally?.faults ?? strayFaults).push(event.failure);
    else if (event.type === 'result') tally?.reports.push(event);
    else if (event.type === 'start' && tally) tally.starts++;
  }
  if (!events.some((event) => event.type === 'end')) return judgeCutShort(attempt, tallies);

  const results = [...tallies].map(([file, tally]) => judgeFile(file, tally));
  // An error that names no file is explained by a file that was cut short, as when a worker dies.
  const wasCut = [...tallies.values()].some(({ reports }) => reports.some((report) => report.cutShort));
  const isExitExplained = results.some(
    (result) => result.outcome !== 'passed' && result.reason !== ALL_SKIPPED,
  );
  if (strayFaults.length === 0 && (ending === undefined || isExitExplained)) return { results, again: [] };

  const failures = strayFaults.length > 0 ? strayFaults : outputOf(attempt);
  const doubted = results.filter((result) => result.outcome === 'passed' || result.reason === ALL_SKIPPED);
  const certain = results.filter((result) => !doubted.includes(result));
  if (wasCut && doubted.length > 0) {
    const explained = certain.map((result) =>
      result.outcome === 'incomplete' ? { ...result, failures } : result,
    );
    return { results: explained, again: [doubted.map((result) => result.file)] };
  }
  const reason =
    strayFaults.length > 0 ? 'the run had an error outside any test file' : `the runner ${ending}`;
  const explain = (result: TestResult): TestResult =>
    result.outcome === 'failed' ? result : { ...result, failures };
  return {
    results: [...certain.map(explain), ...doubted.map(({ file }) => incomplete(file, reason, failures))],
    again: [],
  };
}

function judgeFile(file: string, { starts, reports, faults }: Tally): TestResult {
  const sum = (key: 'passed' | 'skipped' | 'durationMs'): number =>
    reports.reduce((total, report) => total + (report[key] ?? 0), 0);
  const [cases, skipped, durationMs] = [sum('passed'), sum('skipped'), Math.round(sum('durationMs'))];
  const counts = { reused: false, cases, skipped, durationMs };
  const failures = [...reports.flatMap((report) => report.failures), ...faults];
  if (failures.length > 0) return { file, outcome: 'failed', ...counts, failures };

  let reason = reports.find((report) => report.cutShort)?.cutShort;
  if (reports.length === 0 || reports.length < starts) reason ??= 'the runner did not report on it';
  if (cases === 0) reason ??= skipped > 0 ? ALL_SKIPPED : 'it has no tests';
  return reason === undefined
    ? { file, outcome: 'passed', ...counts }
    : { file, outcome: 'incomplete', ...counts, reason };
}

/** The runner died or hung. Whatever was running is suspect, and no pass of this attempt is kept. */
function judgeCutShort(attempt: Attempt, tallies: Map<string, Tally>): Verdicts {
  const { files, timedOut, ending = 'exited with 0' } = attempt;
  const reason = `the runner ${ending}${timedOut ? '' : ' before its report was complete'}`;
  const blame = (file: string): TestResult => {
    const result = judgeFile(file, tallies.get(file) as Tally);
    return result.outcome === 'failed' ? result : incomplete(file, reason, outputOf(attempt));
  };
  const isSuspect = ({ starts, reports, faults }: Tally): boolean =>
    starts > reports.length || faults.length > 0;
  const suspects = [...tallies].filter(([, tally]) => isSuspect(tally)).map(([file]) => file);
  if (suspects.length === 0) return { results: files.map(blame), again: [] };

  const others = files.filter((file) => !suspects.includes(file));
  const rest = others.length > 0 ? [others] : [];
  if (timedOut || suspects.length === 1) return { results: suspects.map(blame), again: rest };
  return { results: [], again: [...suspects.map((file) => [file]), ...rest] };
}

function outputOf({ output }: Attempt): Failure[] {
  return output ? [{ name: "The runner's output", message: output }] : [];
}

export function incomplete(file: string, reason: string, failures: Failure[] = []): TestResult {
  return {
    file,
    outcome: 'incomplete',
    reused: false,
    cases: 0,
    skipped: 0,
    reason,
    ...(failures.length > 0 && { failures }),
  };
}

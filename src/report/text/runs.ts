/** The output of the commands that run tests. */
import { shellQuote } from '../../project/process';
import { ALL_SKIPPED, type TestResult } from '../../runners/result';
import type { CheckResult } from '../../tree/check';
import type { RecordResult } from '../../tree/record';
import type { RunResult } from '../../tree/result';
import type { WatchRound } from '../../tree/watch';
import type { WhyResult } from '../../tree/why';
import { block, count, type Line, nextStep, styled } from '../lines';
import { firstFew, nextForTree, stateSummary, strayLines, treeLines } from './tree';

const FILES_IN_DETAIL = 10;
const FILES_NAMED = 40;
const FAILURES_PER_FILE = 3;
const LINES_PER_FAILURE = 24;
const PASSES_LISTED = 20;

function failureLines(tests: TestResult[]): Line[] {
  const troubled = tests.filter((test) => test.outcome !== 'passed' && !test.excused);
  const shown = new Set<string>();
  return troubled.flatMap(({ file, outcome, reason, failures = [] }, position): Line[] => {
    const heading: Line = [styled('red', `✗ ${file}`), outcome === 'failed' ? '' : `  incomplete: ${reason}`];
    if (position === FILES_NAMED) return [`… and ${troubled.length - position} more. --json lists them all.`];
    if (position >= FILES_IN_DETAIL) return position < FILES_NAMED ? [heading] : [];
    // A runner that cannot start says the same of every file.
    const fresh = failures.filter(
      ({ name, message }) => shown.size !== shown.add(name + message).size || outcome === 'failed',
    );
    const details = fresh
      .slice(0, FAILURES_PER_FILE)
      .flatMap(({ name, message }) => [
        styled('bold', `  ${name}`),
        ...block(message, '    ', LINES_PER_FAILURE),
      ]);
    const more = fresh.length > FAILURES_PER_FILE ? [`  … and ${fresh.length - FAILURES_PER_FILE} more`] : [];
    const hint =
      reason === ALL_SKIPPED ? ['  If that is right on this platform, list it under tests.allow_skips.'] : [];
    return [heading, ...details, ...more, ...hint, ''];
  });
}

function fileSummary(tests: TestResult[]): Line {
  const amount = (matches: (test: TestResult) => boolean): number => tests.filter(matches).length;
  const parts = [
    [amount((test) => test.outcome === 'failed'), 'failed'],
    [amount((test) => test.outcome === 'incomplete' && !test.excused), 'incomplete'],
    [amount((test) => test.excused === true), 'skipped as allowed'],
    [amount((test) => test.outcome === 'passed'), 'passed'],
  ] as const;
  const reused = amount((test) => test.reused);
  const counts = parts.flatMap(([number, label]) => (number > 0 ? `${number} ${label}` : [])).join(', ');
  const text = `${count(tests.length, 'test file')}: ${counts}${reused > 0 ? ` (${reused} reused)` : ''}`;
  return styled(parts[0][0] + parts[1][0] > 0 ? 'red' : 'green', text);
}

function passLines(tests: TestResult[]): Line[] {
  const passes = tests.filter((test) => test.outcome === 'passed' && !test.reused);
  if (passes.length > PASSES_LISTED) return [];
  return passes.map(({ file, cases, skipped }) => [
    styled('green', '✓ '),
    file,
    styled('dim', `  ${count(cases, 'case')}${skipped > 0 ? `, ${skipped} skipped` : ''}`),
  ]);
}

function closing(command: string | undefined): Line[] {
  return command === undefined ? [] : [nextStep(command)];
}

function retry(tests: TestResult[]): string | undefined {
  const troubled = tests.find((test) => test.outcome !== 'passed' && !test.excused);
  return troubled && `spx test ${shellQuote(troubled.file)}`;
}

export function testLines(result: RunResult): Line[] {
  const { tests, nodes } = result;
  if (tests.length === 0) {
    const deeper = nodes.length > 1 && nodes[0] ? `spx test ${shellQuote(nodes[0].path)} --tree` : undefined;
    return [
      ...strayLines(result),
      styled('yellow', 'No tests ran: there are no test files here.'),
      ...closing(deeper),
    ];
  }
  return [
    ...failureLines(tests),
    ...strayLines(result),
    ...passLines(tests),
    fileSummary(tests),
    ...closing(retry(tests) ?? nextForTree(nodes)),
  ];
}

export function checkLines(result: CheckResult): Line[] {
  const { tests, nodes, shard } = result;
  if (nodes.every((node) => node.evidence === undefined)) {
    const message = styled('yellow', 'Nothing is recorded, so nothing was checked.');
    return [...strayLines(result), message, nextStep('spx record --all')];
  }
  return [
    ...failureLines(tests),
    ...treeLines(result),
    '',
    ...(shard ? [`Shard ${shard.index} of ${shard.total}`] : []),
    ...(tests.length > 0 ? [fileSummary(tests)] : []),
    stateSummary(nodes),
    ...closing(nextForTree(nodes)),
  ];
}

export function recordLines(result: RecordResult): Line[] {
  const { tests, nodes, written, refused, ok } = result;
  const causes = refused.filter(
    (refusal, position) => refusal.needs !== 'descendants' || position === refused.length - 1,
  );
  const refusals = causes
    .slice(0, FILES_IN_DETAIL)
    .flatMap(({ path, reasons }): Line[] => [
      [styled('red', `✗ Cannot record ${path}`)],
      ...firstFew(reasons).map((reason) => `    ${reason}`),
    ]);
  const listed =
    written.length > PASSES_LISTED
      ? []
      : written.map((path): Line => [styled('green', '● '), `Recorded ${path}`]);
  const unchanged = ok
    ? 'Already recorded: nothing changed'
    : refused.length > 0
      ? 'No record changed'
      : 'There is nothing to record';
  const summary = written.length > 0 ? `${count(written.length, 'record')} written` : unchanged;
  const [first] = refused;
  const last = shellQuote(refused.at(-1)?.path ?? '');
  const mend =
    first &&
    `spx record ${last} --tree${first.needs === 'prune' ? ' --prune  (if dropping them is intended)' : ''}`;
  const commit = written.length > 0 ? 'git add the test-record.yaml files and commit them' : undefined;
  return [
    ...failureLines(tests),
    ...refusals,
    ...strayLines(result),
    ...listed,
    ...(tests.length > 0 ? [fileSummary(tests)] : []),
    styled(
      ok ? 'green' : 'red',
      summary + (refused.length > 0 ? `, ${count(refused.length, 'node')} refused` : ''),
    ),
    ...closing((ok ? undefined : retry(tests)) ?? mend ?? nextForTree(nodes) ?? commit),
  ];
}

export function whyLines({ nodes, tests }: WhyResult): Line[] {
  const due = tests.filter((test) => test.runs);
  const shown = tests.length > PASSES_LISTED ? tests.filter((test) => test.runs || test.inputs) : tests;
  const explained = shown.flatMap(({ file, runs, reasons, lastRun, inputs = [] }): Line[] => [
    runs
      ? [styled('yellow', '→ '), `${file} would run`]
      : [styled('green', '● '), `${file} is fresh`, styled('dim', `  passed at ${lastRun}`)],
    ...reasons.map((reason) => `    ${reason}`),
    ...inputs.map((input) => styled('dim', `    ${input}`)),
  ]);
  const summary = `${due.length} of ${count(tests.length, 'test file')} would run with --changed`;
  return [
    ...treeLines({ ok: true, nodes, strays: [] }),
    '',
    ...explained,
    summary,
    ...closing(nextForTree(nodes)),
  ];
}

export function watchLines({ tests, failing, error }: WatchRound): Line[] {
  if (error) return [styled('red', error.message), styled('dim', 'Waiting for changes.'), ''];
  const stillFailing = failing.filter((file) => !tests.some((test) => test.file === file));
  return [
    ...failureLines(tests),
    ...stillFailing.map((file) => styled('red', `✗ ${file} still fails`)),
    ...passLines(tests),
    tests.length > 0 ? fileSummary(tests) : 'Nothing is outdated.',
    styled('dim', 'Waiting for changes.'),
    '',
  ];
}

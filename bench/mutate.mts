/**
 * Plants seeded faults in a checkout, one at a time, and compares `spx check --changed` with a full run.
 *
 *   npx tsx bench/mutate.mts CHECKOUT [--caught 100] [--seed 1] [--only GLOB] [--related 0] [--together 1]
 *
 * The checkout must be recorded and passing. Each edit is taken back, and so is the cache, so that every fault
 * meets the same evidence. The full run is completed by running every file that `--changed` reused.
 * `--together K` shares that among K faults: a file runs once, with all the faults for which it was reused, and
 * against each of them alone if it then fails. `--related N` also times `vitest related` on N caught faults.
 */
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import picomatch from 'picomatch';
import type { RunResult } from '../src/index';
import { groupBy } from '../src/project/collections';
import { type Fault, possibleFaults, seededPicker } from './support/faults.mts';
import { execute, median, SPX } from './support/measure.mts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    caught: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '**' },
    related: { type: 'string', default: '0' },
    together: { type: 'string', default: '1' },
  },
});
const cwd = resolve(positionals[0] ?? '.');
const scratch = mkdtempSync(join(tmpdir(), 'spx-mutate-'));
const [cache, savedCache] = [join(cwd, '.spx/cache'), join(scratch, 'cache')];

/** A fault can make a loop endless. Such a fault is passed over, since no run gives a verdict on it. */
const HANG_SECONDS = 20;

interface Cost {
  ran: number;
  seconds: number;
}

interface Verdict extends Cost {
  failed: string[];
  reused: Set<string>;
  hung: boolean;
}

interface Edit {
  file: string;
  fault: Fault;
}

interface Trial extends Edit {
  changed: Verdict;
  missed: string[];
}

function timed(args: string[]): { output: string; seconds: number } {
  const start = performance.now();
  const output = execute([process.execPath, ...args], { cwd, exits: [0, 1] });
  return { output, seconds: (performance.now() - start) / 1000 };
}

function spxRun(...words: string[]): Verdict {
  const { output, seconds } = timed([SPX, ...words, '--json', '--timeout', String(HANG_SECONDS)]);
  const { tests } = JSON.parse(output) as RunResult;
  const failed = tests.filter((test) => test.outcome !== 'passed').map((test) => test.file);
  const reused = new Set(tests.filter((test) => test.reused).map((test) => test.file));
  const hung = tests.some((test) => test.reason?.includes('timed out'));
  return { failed, reused, hung, ran: tests.length - reused.size, seconds };
}

function vitestRelated(file: string): Cost {
  const report = join(scratch, 'report.json');
  const words = ['related', file, '--run', '--reporter=json', `--outputFile=${report}`];
  const { seconds } = timed(['node_modules/vitest/vitest.mjs', ...words]);
  const { testResults } = JSON.parse(readFileSync(report, 'utf8')) as { testResults: unknown[] };
  return { ran: testResults.length, seconds };
}

function withFaults<T>(edits: Edit[], work: () => T): T {
  const originals = edits.map(({ file, fault }) => {
    const text = readFileSync(join(cwd, file), 'utf8');
    writeFileSync(join(cwd, file), text.slice(0, fault.start) + fault.replacement + text.slice(fault.end));
    return { file, text };
  });
  try {
    return work();
  } finally {
    for (const { file, text } of originals) writeFileSync(join(cwd, file), text);
    rmSync(cache, { recursive: true, force: true });
    cpSync(savedCache, cache, { recursive: true });
  }
}

const baseline = JSON.parse(
  execute([process.execPath, SPX, 'check', '--changed', '--json'], { cwd }),
) as RunResult;
const recorded = baseline.tests.map((test) => test.file);
cpSync(cache, savedCache, { recursive: true });

const isWanted = picomatch(options.only);
const sources = execute(['git', 'ls-files'], { cwd })
  .split('\n')
  .filter(
    (file) =>
      /\.[cm]?[jt]sx?$/.test(file) && !/\.(test|spec|bench|config|d)[.-]/.test(file) && isWanted(file),
  );
const pick = seededPicker(Number(options.seed));
const done: Trial[] = [];
const pairs: { spx: Cost; related: Cost }[] = [];
let [picks, hung] = [0, 0];
const caughtIn = (trials: Trial[]): Trial[] =>
  trials.filter(({ changed, missed }) => changed.failed.length + missed.length > 0);
const needsMore = (trials: Trial[]): boolean =>
  caughtIn(trials).length < Number(options.caught) && picks < Number(options.caught) * 100;

/** Faults in different files, each with what `check --changed` made of it alone. */
function nextTrials(): Trial[] {
  const trials: Trial[] = [];
  for (; trials.length < Number(options.together) && needsMore([...done, ...trials]); picks++) {
    const file = pick(sources) ?? '';
    const fault = pick(possibleFaults(file, readFileSync(join(cwd, file), 'utf8')));
    if (!fault || trials.some((trial) => trial.file === file)) continue;
    withFaults([{ file, fault }], () => {
      const changed = spxRun('check', '--changed');
      if (changed.hung) hung++;
      else trials.push({ file, fault, changed, missed: [] });
      if (!changed.hung && changed.failed.length > 0 && pairs.length < Number(options.related))
        pairs.push({ spx: changed, related: vitestRelated(file) });
    });
  }
  return trials;
}

function runReused(trials: Trial[]): void {
  const reusing = (file: string): Trial[] => trials.filter(({ changed }) => changed.reused.has(file));
  const failing = (edits: Edit[], files: string[]): string[] =>
    edits.length > 0 && files.length > 0 ? withFaults(edits, () => spxRun('test', ...files).failed) : [];
  for (const files of groupBy(recorded, (file) =>
    reusing(file)
      .map((trial) => trial.file)
      .join(),
  ).values()) {
    const together = reusing(files[0] ?? '');
    const suspects = failing(together, files);
    for (const trial of together) trial.missed.push(...failing([trial], suspects));
  }
}

while (needsMore(done)) {
  const trials = nextTrials();
  runReused(trials);
  for (const { file, fault, changed, missed } of trials) {
    const outcome = `${changed.ran} run, ${changed.failed.length} failed, ${changed.seconds.toFixed(1)} s`;
    console.log(`${fault.kind} in ${file}: ${outcome}${missed.map((test) => ` MISSED ${test}`).join('')}`);
  }
  done.push(...trials);
}

function describe(name: string, costs: Cost[]): void {
  if (costs.length === 0) return;
  const [seconds, files] = [costs.map((run) => run.seconds), costs.map((run) => run.ran)];
  const time = `median ${median(seconds).toFixed(1)} s, worst ${Math.max(...seconds).toFixed(1)} s`;
  console.log(
    `${name}, ${costs.length} faults: ${time}; files run: median ${median(files)}, most ${Math.max(...files)}`,
  );
}

const missed = done.flatMap((trial) => trial.missed).length;
console.log(
  `\n${recorded.length} test files. ${done.length + hung} faults planted, ${hung} hung, ${caughtIn(done).length} caught by the full run, ${missed} failures missed.`,
);
describe(
  'check --changed',
  caughtIn(done).map((trial) => trial.changed),
);
describe(
  'check --changed, side by side',
  pairs.map((pair) => pair.spx),
);
describe(
  'vitest related, side by side',
  pairs.map((pair) => pair.related),
);
rmSync(scratch, { recursive: true });
process.exitCode = missed > 0 ? 1 : 0;

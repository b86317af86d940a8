/**
 * Plants seeded faults in a checkout, one at a time, and compares `spx check --changed` with a full run.
 *
 *   npx tsx bench/mutate.mts CHECKOUT [--caught 100] [--seed 1] [--only GLOB] [--related 0] [--quick] [--together 1]
 *
 * The checkout must be recorded and passing. Each edit is taken back, and so is the cache, so that every fault
 * meets the same evidence. `--related N` also times `vitest related` on the first N caught faults.
 * `--quick` makes the full run `vitest run --pool=vmThreads`, which runs the same files many times sooner.
 * `--together K` shares one full run among K faults: a file that passes with all of them is taken to pass with
 * each, and the files that fail are then run against each fault alone.
 */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import picomatch from 'picomatch';
import type { RunResult } from '../src/index';
import { type Fault, possibleFaults, seededPicker } from './support/faults.mts';
import { ENV, execute, median, SPX } from './support/measure.mts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    caught: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '**' },
    related: { type: 'string', default: '0' },
    together: { type: 'string', default: '1' },
    quick: { type: 'boolean', default: false },
  },
});
const cwd = resolve(positionals[0] ?? '.');
const scratch = mkdtempSync(join(tmpdir(), 'spx-mutate-'));
const [cache, savedCache] = [join(cwd, '.spx/cache'), join(scratch, 'cache')];

interface Verdict {
  failed: string[];
  reused: string[];
  ran: number;
  seconds: number;
}

/** A fault can make a loop endless. Such a fault is passed over, since no run gives a verdict on it in time. */
const HANG_SECONDS = 180;

function spxRun(...words: string[]): Verdict | undefined {
  const start = performance.now();
  const output = execute([process.execPath, SPX, ...words, '--json', '--timeout', '15'], {
    cwd,
    exits: [0, 1],
  });
  const { tests } = JSON.parse(output) as RunResult;
  if (tests.some((test) => test.reason?.includes('timed out'))) return undefined;
  const failed = tests.filter((test) => test.outcome !== 'passed').map((test) => test.file);
  const reused = tests.filter((test) => test.reused).map((test) => test.file);
  return { failed, reused, ran: tests.length - reused.length, seconds: (performance.now() - start) / 1000 };
}

function vitest(words: string[], limitSeconds: number): Verdict | undefined {
  const [report, start] = [join(scratch, 'report.json'), performance.now()];
  rmSync(report, { force: true });
  const command = [
    process.execPath,
    'node_modules/vitest/vitest.mjs',
    ...words,
    '--run',
    '--reporter=json',
    `--outputFile=${report}`,
  ];
  // `timeout` ends the workers too.
  const { status } = spawnSync('timeout', ['-s', 'KILL', String(limitSeconds), ...command], {
    cwd,
    env: ENV,
    stdio: 'ignore',
  });
  if (status !== 0 && status !== 1) return undefined;
  const { testResults } = JSON.parse(readFileSync(report, 'utf8')) as {
    testResults: { name: string; status: string; assertionResults: { status: string }[] }[];
  };
  // A file whose worker died is reported as passed, with its cases pending.
  const failed = testResults
    .filter(
      (file) => file.status === 'failed' || file.assertionResults.some((test) => test.status === 'pending'),
    )
    .map((file) => relative(cwd, file.name));
  return { failed, reused: [], ran: testResults.length, seconds: (performance.now() - start) / 1000 };
}

function restoreCache(): void {
  rmSync(cache, { recursive: true, force: true });
  cpSync(savedCache, cache, { recursive: true });
}

const baseline = JSON.parse(
  execute([process.execPath, SPX, 'check', '--changed', '--json'], { cwd }),
) as RunResult;
const recorded = new Set(baseline.tests.map((test) => test.file));
cpSync(cache, savedCache, { recursive: true });

/** The files that do not pass. All of them, if the run hangs. */
function failing(files: string[], isQuick: boolean): string[] {
  if (files.length === 0) return [];
  const verdict = isQuick
    ? vitest(['run', '--pool=vmThreads', ...files], HANG_SECONDS)
    : spxRun('test', ...files);
  return verdict?.failed.filter((file) => files.includes(file)) ?? files;
}

interface Trial {
  file: string;
  fault: Fault;
  changed: Verdict;
}

function withFaults<T>(faults: Omit<Trial, 'changed'>[], work: () => T): T {
  const originals = faults.map(({ file, fault }) => {
    const text = readFileSync(join(cwd, file), 'utf8');
    writeFileSync(join(cwd, file), text.slice(0, fault.start) + fault.replacement + text.slice(fault.end));
    return { file, text };
  });
  try {
    return work();
  } finally {
    for (const { file, text } of originals) writeFileSync(join(cwd, file), text);
    restoreCache();
  }
}

const isWanted = picomatch(options.only);
const sources = execute(['git', 'ls-files'], { cwd })
  .split('\n')
  .filter(
    (file) =>
      /\.[cm]?[jt]sx?$/.test(file) && !/\.(test|spec|bench|config|d)[.-]/.test(file) && isWanted(file),
  );
const pick = seededPicker(Number(options.seed));
const caught: Verdict[] = [];
const pairs: { spx: Verdict; related: Verdict }[] = [];
let [picks, planted, missed, hung] = [0, 0, 0, 0];
const hasPicksLeft = (): boolean => picks < Number(options.caught) * 100;

/** Faults in different files, each with what `check --changed` made of it alone. */
function nextTrials(): Trial[] {
  const trials: Trial[] = [];
  for (; trials.length < Number(options.together) && hasPicksLeft(); picks++) {
    const file = pick(sources) ?? '';
    const fault = pick(possibleFaults(file, readFileSync(join(cwd, file), 'utf8')));
    if (!fault || trials.some((trial) => trial.file === file)) continue;
    planted++;
    withFaults([{ file, fault }], () => {
      const changed = spxRun('check', '--changed');
      if (changed) trials.push({ file, fault, changed });
      else hung++;
      const related =
        changed?.failed.length && pairs.length < Number(options.related) && vitest(['related', file], 900);
      if (changed && related) pairs.push({ spx: changed, related });
    });
  }
  return trials;
}

while (caught.length < Number(options.caught) && hasPicksLeft()) {
  const trials = nextTrials();
  const known = new Set(trials.flatMap((trial) => trial.changed.failed));
  const suspects = withFaults(trials, () => {
    const unexpected = failing([...recorded], options.quick).filter((file) => !known.has(file));
    // The quick pool fails some files that are sound, so its word is always checked in the project's own.
    return [...known, ...failing(unexpected, false)];
  });
  for (const trial of trials) {
    const { file, fault, changed } = trial;
    const reused = suspects.filter((suspect) => changed.reused.includes(suspect));
    const misses = withFaults([trial], () => failing(options.quick ? failing(reused, true) : reused, false));
    missed += misses.length;
    if (misses.length + changed.failed.length > 0) caught.push(changed);
    const outcome = `${changed.ran} run, ${changed.failed.length} failed, ${changed.seconds.toFixed(1)} s`;
    console.log(
      `${caught.length} ${fault.kind} in ${file}: ${outcome}${misses.map((test) => ` MISSED ${test}`).join('')}`,
    );
  }
}

function describe(name: string, verdicts: Verdict[]): void {
  if (verdicts.length === 0) return;
  const [seconds, files] = [verdicts.map((run) => run.seconds), verdicts.map((run) => run.ran)];
  const time = `median ${median(seconds).toFixed(1)} s, worst ${Math.max(...seconds).toFixed(1)} s`;
  console.log(
    `${name}, ${verdicts.length} faults: ${time}; files run: median ${median(files)}, most ${Math.max(...files)}`,
  );
}

console.log(
  `\n${recorded.size} test files. ${planted} faults planted, ${hung} hung, ${caught.length} caught by the full run, ${missed} failures missed.`,
);
describe('check --changed', caught);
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

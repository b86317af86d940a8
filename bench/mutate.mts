/**
 * Plants seeded faults in a checkout, one at a time, and compares `spx check --changed` with a full run.
 *
 *   npx tsx bench/mutate.mts CHECKOUT [--caught 100] [--seed 1] [--only GLOB] [--related 0] [--quick]
 *
 * The checkout must be recorded and passing. Each edit is taken back, and so is the cache, so that every fault
 * meets the same evidence. `--related N` also times `vitest related` on the first N caught faults.
 * `--quick` makes the full run `vitest run --pool=vmThreads`, which runs the same files many times sooner.
 */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import picomatch from 'picomatch';
import type { RunResult } from '../src/index';
import { possibleFaults, seededPicker } from './support/faults.mts';
import { ENV, execute, median, SPX } from './support/measure.mts';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    caught: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '**' },
    related: { type: 'string', default: '0' },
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

function spxCheck(...flags: string[]): Verdict | undefined {
  const start = performance.now();
  const output = execute([process.execPath, SPX, 'check', '--json', '--timeout', '15', ...flags], {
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

function fullRun(): Verdict | undefined {
  const verdict = options.quick ? vitest(['run', '--pool=vmThreads', ...recorded], HANG_SECONDS) : spxCheck();
  return verdict && { ...verdict, failed: verdict.failed.filter((file) => recorded.has(file)) };
}

/** The quick pool fails some files that are sound, so its word is checked in the project's own pool. */
function confirmed(files: string[]): string[] {
  if (files.length === 0) return [];
  const { tests } = JSON.parse(
    execute([process.execPath, SPX, 'test', '--json', ...files], { cwd, exits: [0, 1] }),
  ) as RunResult;
  return tests.filter((test) => test.outcome !== 'passed').map((test) => test.file);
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
let [planted, missed, hung] = [0, 0, 0];

while (caught.length < Number(options.caught) && planted < Number(options.caught) * 20) {
  const file = pick(sources) ?? '';
  const original = readFileSync(join(cwd, file), 'utf8');
  const fault = pick(possibleFaults(file, original));
  if (!fault) continue;
  planted++;
  try {
    writeFileSync(
      join(cwd, file),
      original.slice(0, fault.start) + fault.replacement + original.slice(fault.end),
    );
    const changed = spxCheck('--changed');
    const full = changed && fullRun();
    if (!changed || !full) hung++;
    if (!changed || !full) continue;
    const misses = confirmed(full.failed.filter((test) => changed.reused.includes(test)));
    missed += misses.length;
    const isCaught = misses.length > 0 || changed.failed.length > 0;
    if (isCaught) caught.push(changed);
    const related =
      isCaught && pairs.length < Number(options.related) ? vitest(['related', file], 900) : undefined;
    if (related) pairs.push({ spx: changed, related });
    const timing = `${changed.ran} run in ${changed.seconds.toFixed(1)} s${related ? `, related ${related.ran} in ${related.seconds.toFixed(1)} s` : ''}`;
    console.log(
      `${caught.length} ${fault.kind} in ${file}: ${changed.failed.length} fail, ${timing}${misses.map((test) => ` MISSED ${test}`).join('')}`,
    );
  } finally {
    writeFileSync(join(cwd, file), original);
    restoreCache();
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

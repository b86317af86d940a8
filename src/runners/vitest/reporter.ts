import { stripVTControlCharacters } from 'node:util';
import type { Reporter, RunnerTestFile, TestModule } from 'vitest/node';
import { type FileReport, report } from '../protocol';
import type { Failure } from '../result';

interface ReportedError {
  name?: string | undefined;
  message?: string | undefined;
  diff?: string | undefined;
  stack?: string | undefined;
  stacks?: { file: string; line: number; column: number }[] | undefined;
  VITEST_TEST_PATH?: string;
}

/** Uses the reporter API, because vitest's JSON and JUnit output leave out unhandled errors. */
export function createReporter(folder: string): Reporter {
  const reported = new Set<string>();
  const reportModule = (module: TestModule): void => {
    if (reported.size === reported.add(module.id).size) return;
    if (!process.env.CI) excuseObsoleteSnapshots(module);
    report(folder, describeModule(module));
  };
  return {
    onTestModuleQueued: (module) => report(folder, { type: 'start', file: module.moduleId }),
    onTestModuleEnd: reportModule,
    onTestRunEnd(modules, errors) {
      modules.forEach(reportModule);
      for (const error of errors as readonly ReportedError[]) {
        report(folder, {
          type: 'fault',
          file: error.VITEST_TEST_PATH,
          failure: failure('Unhandled error', error),
        });
      }
    },
  };
}

/** vitest fails a file for a left-over snapshot when it may write none. By itself it does that only in CI. */
function excuseObsoleteSnapshots(module: TestModule): void {
  const { result } = (module as unknown as { task: RunnerTestFile }).task;
  const [error, ...others] = result?.errors ?? [];
  if (result && others.length === 0 && error?.message.startsWith('Obsolete snapshots found'))
    Object.assign(result, { errors: [], state: 'pass' });
}

function describeModule(module: TestModule): FileReport {
  const counts = { passed: 0, skipped: 0, pending: 0, failed: 0 };
  const failures: Failure[] = [];
  const add = (name: string, errors: readonly ReportedError[] = []): void => {
    // A file without tests is incomplete in the same way under every runner.
    const real = errors.filter((error) => !error.message?.startsWith('No test suite found in file'));
    failures.push(...real.map((error) => failure(name, error)));
  };
  add('The file', module.errors());
  for (const suite of module.children.allSuites()) add(suite.fullName, suite.errors());
  for (const test of module.children.allTests()) {
    const { state, errors } = test.result();
    counts[state]++;
    if (state === 'failed') add(test.fullName, errors.length > 0 ? errors : [{ message: 'failed' }]);
  }
  const hasCases = counts.passed + counts.skipped > 0;
  if (module.state() === 'failed' && hasCases && failures.length === 0)
    add('The file', [{ message: 'failed' }]);
  const isUnfinished = counts.pending > 0 || module.state() === 'pending' || module.state() === 'queued';
  return {
    type: 'result',
    file: module.moduleId,
    passed: counts.passed,
    skipped: counts.skipped,
    failures,
    cutShort: isUnfinished ? 'its worker ended before every case had run' : undefined,
    durationMs: module.diagnostic().duration + module.diagnostic().collectDuration,
  };
}

function failure(name: string, error: ReportedError): Failure {
  const frames = error.stacks?.map(({ file, line, column }) => `at ${file}:${line}:${column}`);
  const where = (frames ?? error.stack?.match(/at .*:\d+.*/g) ?? []).filter(
    (frame) => !/node_modules|node:|preload\.cjs/.test(frame),
  );
  const parts = [[error.name, error.message].filter(Boolean).join(': '), error.diff, ...where.slice(0, 3)];
  return { name, message: stripVTControlCharacters(parts.filter(Boolean).join('\n')) };
}

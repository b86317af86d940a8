import { stripVTControlCharacters } from 'node:util';
import { PRELOAD } from '../../inputs/recorder/handover';
import type { Log } from '../../inputs/recorder/log';
import { readJob, report } from '../protocol';
import type { Failure } from '../result';

interface JestResult {
  testExecError?: { message: string };
  failureMessage?: string | null;
  perfStats: { runtime: number };
  testResults: { fullName: string; status: string; failureMessages: string[] }[];
}

const { folder } = (require(PRELOAD) as { log: Log }).log.settings;

export default class Reporter {
  readonly #unseen = new Set(readJob(folder).files);

  onTestFileStart({ path }: { path: string }): void {
    this.#unseen.delete(path);
    report(folder, { type: 'start', file: path });
  }

  onTestFileResult({ path }: { path: string }, result: JestResult): void {
    const withStatus = (...statuses: string[]): JestResult['testResults'] =>
      result.testResults.filter((test) => statuses.includes(test.status));
    const failures = withStatus('failed').map((test) =>
      failure(test.fullName, test.failureMessages.join('\n')),
    );
    const fileError = result.testExecError && (result.failureMessage ?? result.testExecError.message);
    // A file without tests is incomplete in the same way under every runner.
    if (fileError !== undefined && !fileError.includes('must contain at least one test')) {
      failures.push(failure('The file', fileError));
    }
    const passed = withStatus('passed').length;
    const skipped = withStatus('pending', 'skipped', 'todo', 'disabled').length;
    report(folder, {
      type: 'result',
      file: path,
      passed,
      skipped,
      failures,
      durationMs: result.perfStats.runtime,
    });
  }

  onRunComplete(): void {
    for (const file of this.#unseen) {
      const cutShort = "jest's config does not include it. Include it there, or list it under tree.exclude";
      report(folder, { type: 'result', file, passed: 0, skipped: 0, failures: [], cutShort });
    }
    report(folder, { type: 'end' });
  }
}

function failure(name: string, text: string): Failure {
  return {
    name,
    message: stripVTControlCharacters(text).replace(
      /\n\s+at .*(node_modules|node:|preload\.cjs|<anonymous>\)).*/g,
      '',
    ),
  };
}

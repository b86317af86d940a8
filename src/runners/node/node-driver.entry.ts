/** Runs exact files through node:test's API. From Node 22 on, `node --test` reads its arguments as globs. */
import { resolve } from 'node:path';
import { run } from 'node:test';
import type { TestEvent } from 'node:test/reporters';
import { pathToFileURL } from 'node:url';
import { inParallel } from '../../project/collections';
import { importNatively } from '../import-natively';
import { type FileReport, readJob, report } from '../protocol';
import type { Failure } from '../result';
import { hasFinished } from './finished';

const GLOBAL_SETUP = '--test-global-setup=';

const [folder = '', width, ...nodeOptions] = process.argv.splice(2);
const job = readJob(folder);
// Each file's process inherits these. Given to this process, a loader would slow it for nothing.
process.execArgv.push(...nodeOptions.filter((option) => !option.startsWith(GLOBAL_SETUP)));
process.setMaxListeners(0);

/** One `run` per file, because an event names the file that defines a test, which may be a helper. */
async function runFile(file: string): Promise<void> {
  report(folder, { type: 'start', file });
  const startedAt = performance.now();
  const result: FileReport = { type: 'result', file, passed: 0, skipped: 0, failures: [] };
  let printed = '';
  for await (const { type, data } of run({ files: [file] }) as AsyncIterable<TestEvent>) {
    if (type === 'test:stderr' || type === 'test:diagnostic')
      printed = `${printed}${data.message.trimEnd()}\n`.slice(-4000);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    // node:test stands the file itself in for a test when it has none, or when its process fails.
    const isFileItself = data.nesting === 0 && resolve(data.name) === file;
    const isCase = !isFileItself && data.details.type !== 'suite';
    // A case that marks itself skipped and then fails has failed.
    if (data.todo !== undefined || (data.skip !== undefined && type === 'test:pass')) result.skipped++;
    else if (type === 'test:pass') result.passed += Number(isCase);
    else if (isFileItself)
      result.failures.push({
        name: 'The file',
        message: withoutSummary(printed) || data.details.error.message,
      });
    else result.failures.push(failureOf(data.name, data.details.error));
  }
  if (!hasFinished(folder, file)) result.cutShort = 'its process exited before the tests had finished';
  // A parent that failed only through its subtests adds nothing to their failures.
  const causes = result.failures.filter((failure) => failure.message !== SUBTESTS_FAILED);
  if (causes.length > 0) result.failures = causes;
  report(folder, { ...result, durationMs: performance.now() - startedAt });
}

const SUBTESTS_FAILED = 'a subtest failed';

function failureOf(name: string, error: Error & { failureType?: string }): Failure {
  if (error.failureType === 'subtestsFailed') return { name, message: SUBTESTS_FAILED };
  const cause = error.cause as Partial<Error> | undefined;
  const text = cause?.stack ?? cause?.message ?? error.message;
  return { name, message: text.replace(/\n\s+at .*(node:|preload\.cjs|<anonymous>\)).*/g, '') };
}

function withoutSummary(printed: string): string {
  return printed
    .replace(/^(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+\n/gm, '')
    .trim();
}

type GlobalHooks = Partial<Record<'globalSetup' | 'globalTeardown', () => unknown>>;

async function main(): Promise<void> {
  const setup = nodeOptions.find((option) => option.startsWith(GLOBAL_SETUP))?.slice(GLOBAL_SETUP.length);
  const hooks = setup === undefined ? {} : ((await importNatively(pathToFileURL(setup).href)) as GlobalHooks);
  await hooks.globalSetup?.();
  await inParallel(job.files, Number(width), runFile);
  await hooks.globalTeardown?.();
  report(folder, { type: 'end' });
}

void main();

/** Inside the process of one node:test file. */
import { writeSync } from 'node:fs';
import Module from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { stackFiles } from '../../inputs/recorder/callers';
import { Coverage } from '../../inputs/recorder/coverage';
import { MAIN_SCOPE } from '../../inputs/recorder/events';
import { before, intercept, type Log } from '../../inputs/recorder/log';
import { markFinished } from './finished';

export function watchNodeTest(log: Log): void {
  if (log.settings.parent !== MAIN_SCOPE || !isMainThread) return;
  log.isClaimed = true;
  log.add(['imports-unwatched']);
  const file = process.argv[1] ?? '';
  log.add(['test', file]);
  const coverage = log.observe(() => Coverage.start(log));
  before(log, Module.prototype, '_compile', ([code, path]) =>
    coverage?.noteCompiled(String(path), String(code)),
  );

  keepOutputFlowing();

  let hasFinished = false;
  before(log, process, 'emit', ([event]) => (hasFinished ||= event === 'beforeExit'));
  // `--test-force-exit` makes node:test itself end the process, after the last test.
  before(
    log,
    process,
    'exit',
    () => (hasFinished ||= stackFiles()[0]?.startsWith('node:internal/test_runner/') ?? false),
  );
  afterExitListeners(() =>
    log.observe(() => {
      coverage?.report(log.base);
      coverage?.stop();
      if (hasFinished) markFinished(log.settings.folder, file);
    }),
  );
}

/** Runs last of all, and adds no listener that a test could count or remove. */
function afterExitListeners(work: () => void): void {
  intercept(process, 'emit', (proceed, args) => {
    if (args[0] !== 'exit') return proceed(args);
    try {
      return proceed(args);
    } finally {
      work();
    }
  });
}

/** node:test reports through a socket. In an agent's sandbox Node cannot identify that, and drops all output. */
function keepOutputFlowing(): void {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.constructor.name !== 'Writable') continue;
    stream._write = (chunk: Buffer, _, done): void => {
      for (let sent = 0; sent < chunk.length;) sent += writeSync(stream.fd, chunk, sent);
      done();
    };
  }
}

import { statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { SpxError } from '../../project/errors';
import { readText } from '../../project/files';
import { relativePath } from '../../project/paths';
import type { ProcessResult } from '../../project/process';
import { CONFIG_FILE } from '../../project/root';
import { describeEnding, lastOutput } from '../attempt';
import type { ReportEvent } from '../protocol';
import type { Batch, Runner } from '../runner';
import { readJunit } from './junit';

const FILES = /(["']?)\{files?\}\1/g;
const JUNIT = /(["']?)\{junit\}\1/g;

function hasReport({ rule }: Batch): boolean {
  return rule?.junit !== undefined || (rule?.command?.includes('{junit}') ?? false);
}

export const runner: Runner = {
  recorder: 'none',
  // An exit code alone cannot say which of several files failed.
  runsFilesApart: (batch) => !hasReport(batch) || (batch.rule?.command?.includes('{file}') ?? false),
  prepare(batch, root) {
    const { command, junit } = batch.rule ?? {};
    if (command === undefined) {
      throw new SpxError('SPX_INVALID', 'a runner with "use: command" needs a "command"', {
        file: CONFIG_FILE,
      });
    }
    // File names reach the shell as its arguments, never as part of the line.
    const withFiles = command.search(FILES) === -1 ? `${command.trimEnd()} {files}` : command;
    const line = withFiles.replace(FILES, () => '"$@"').replace(JUNIT, () => '"$SPX_JUNIT"');
    return (job) => {
      const reportPath = junit === undefined ? join(job.folder, 'junit.xml') : resolve(root, junit);
      const writtenAt = (): bigint | undefined =>
        statSync(reportPath, { bigint: true, throwIfNoEntry: false })?.ctimeNs;
      const before = writtenAt();
      const files = job.files.map((file) => relativePath(root, file).replace(/^-/, './-'));
      return {
        command: ['sh', '-c', line, 'spx', ...files],
        env: {
          SPX_JUNIT: reportPath,
          PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}`,
        },
        readReport(ended) {
          if (ended.timedOut) return [];
          if (!hasReport(batch)) return readExitCode(job.files, ended);
          // A report left by an earlier run says nothing about this one.
          const xml = writtenAt() === before ? undefined : readText(reportPath);
          return xml === undefined ? [] : readJunit(xml, job.files, root);
        },
      };
    };
  },
};

function readExitCode(files: string[], ended: ProcessResult): ReportEvent[] {
  const ending = describeEnding(ended);
  const failures =
    ending === undefined ? [] : [{ name: `The command ${ending}`, message: lastOutput(ended) }];
  const passed = Number(ending === undefined);
  return [
    ...files.map((file) => ({ type: 'result' as const, file, passed, skipped: 0, failures })),
    { type: 'end' },
  ];
}

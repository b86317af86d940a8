import { join } from 'node:path';
import { builtFile } from '../../project/package';
import type { ProcessResult } from '../../project/process';
import { installedRunner, namedConfig, testScriptWords } from '../manifest';
import type { ReportEvent } from '../protocol';
import type { Runner } from '../runner';

const VM_MODULES = '--experimental-vm-modules';

export const runner: Runner = {
  recorder: 'preload',
  prepare(batch, root) {
    const bin = join(installedRunner(root, batch), 'bin/jest.js');
    const config = namedConfig(root, batch);
    const usesModules = testScriptWords(root, batch.cwd, /\bjest\b/).some((word) =>
      word.includes(VM_MODULES),
    );
    const jest = [process.execPath, ...(usesModules ? [VM_MODULES] : []), bin, '--no-watchman'] as const;
    const shared = [...(config ? ['--config', config] : []), ...(batch.rule?.args ?? [])];
    return (job) => {
      if (job.listOnly)
        return { command: [...jest, ...shared, '--listTests', '--json'], readReport: readList };
      const options = [
        `--reporters=${builtFile('jest-reporter.cjs')}`,
        // A snapshot written on the spot proves nothing, and a cached transform hides what it was made from.
        '--ci',
        `--cacheDirectory=${join(job.folder, 'jest')}`,
        '--bail=0',
        '--coverageThreshold={}',
        '--passWithNoTests',
        ...(job.jobs ? [`--maxWorkers=${job.jobs}`] : []),
      ];
      return { command: [...jest, ...shared, ...options, '--runTestsByPath', '--', ...job.files] };
    };
  },
};

function readList({ exitCode, stdout }: ProcessResult): ReportEvent[] {
  const list = /^\[.*\]$/m.exec(stdout)?.[0];
  if (exitCode !== 0 || list === undefined) return [];
  return [
    ...(JSON.parse(list) as string[]).map((file) => ({ type: 'listed' as const, file })),
    { type: 'end' },
  ];
}

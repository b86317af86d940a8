import { join } from 'node:path';
import { builtFile } from '../../project/package';
import type { ProcessResult } from '../../project/process';
import { installedRunner } from '../manifest';
import type { ReportEvent } from '../protocol';
import type { Runner } from '../runner';
import { pickOptions } from '../test-script';

/** The options of a `test` script that change what the tests do, and not which run or how they are reported. */
const SWITCHES =
  /^(-i|--(runInBand|forceExit|(clear|reset|restore)Mocks|resetModules|automock|(no-)?injectGlobals|errorOnDeprecated))$/;
const WITH_VALUE =
  /^(-[cw]|--(config|env|testEnvironment(Options)?|rootDir|roots|preset|setupFiles(AfterEnv)?|global(s|Setup|Teardown)|test(Timeout|Match|Regex|PathIgnorePatterns|Runner)|moduleNameMapper|transform|(select|ignore)?[pP]rojects|maxWorkers))$/;

export const runner: Runner = {
  recorder: 'preload',
  prepare(batch, root) {
    const bin = join(installedRunner(root, batch), 'bin/jest.js');
    const { rule, script } = batch;
    const nodeOptions =
      script?.launcher[0] === 'node' ? script.launcher.filter((word) => word.startsWith('--')) : [];
    const jest = [process.execPath, ...nodeOptions, bin, '--no-watchman'] as const;
    const fromScript =
      rule?.config === undefined ? pickOptions(script?.args ?? [], SWITCHES, WITH_VALUE) : [];
    const config = rule?.config === undefined ? [] : ['--config', join(root, rule.config)];
    const shared = [...config, ...(rule?.args ?? fromScript)];
    const choosesWorkers = shared.some((word) => /^(-[iw]|--runInBand|--maxWorkers)\b/.test(word));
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
        ...(job.jobs && !choosesWorkers ? [`--maxWorkers=${job.jobs}`] : []),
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

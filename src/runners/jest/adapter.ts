import { join } from 'node:path';
import { builtFile } from '../../project/package';
import type { ProcessResult } from '../../project/process';
import { installedRunner } from '../manifest';
import type { ReportEvent } from '../protocol';
import type { Runner } from '../runner';
import { loadedVariables, nameOfOption, nodeOptions, optionsIn } from '../script-launch';
import { borrowCache } from './kept-cache';

/** Options that choose tests, report on them or wait for a person. Those are spx's to decide. Dashes are left out. */
const LEFT_OUT =
  /^(|[befotuhv]|all|bail|(no)?cache.*|(no)?ci|(no)?colors?|changed.*|clearCache|(no)?(collect)?coverage.*|debug|expand|filter|findRelatedTests|json|lastCommit|listTests|notify.*|only.*|outputFile|passWithNoTests|reporters|runTestsByPath|shard|showConfig|silent|test(NamePattern|PathPatterns?|ResultsProcessor|FailureExitCode)|updateSnapshot|useStderr|verbose|(no)?watch.*)$/i;
const SWITCHES =
  /^(i|no.*|runInBand|forceExit|(clear|reset|restore)Mocks|resetModules|automock|injectGlobals|errorOnDeprecated|detect.*|logHeapUsage|randomize|showSeed|skipFilter|testLocationInResults|waitFor.*|workerThreads)$/i;
const LISTS =
  /^(roots|setupFiles.*|testMatch|testRegex|.*Patterns|(select|ignore)?projects|module(Directories|FileExtensions|Paths)|snapshotSerializers)$/i;

function jestOptions(words: string[]): string[] {
  const bare = (name: string): string => name.replaceAll('-', '');
  return optionsIn(words, (name) => (SWITCHES.test(bare(name)) ? 0 : LISTS.test(bare(name)) ? Infinity : 1))
    .filter((option) => !LEFT_OUT.test(bare(nameOfOption(option))))
    .flat();
}

export const runner: Runner = {
  recorder: 'preload',
  prepare(batch, root) {
    const bin = join(installedRunner(root, batch), 'bin/jest.js');
    const { rule, script } = batch;
    const env = loadedVariables(root, script);
    const jest = [process.execPath, ...nodeOptions(script), bin, '--no-watchman'] as const;
    const fromScript = rule?.config === undefined ? jestOptions(script?.args ?? []) : [];
    const config = rule?.config === undefined ? [] : ['--config', join(root, rule.config)];
    const shared = [...config, ...(rule?.args ?? fromScript)];
    const choosesWorkers = shared.some((word) =>
      /^(-[iw]|--runInBand|--run-in-band|--maxWorkers|--max-workers)\b/.test(word),
    );
    return (job) => {
      if (job.listOnly)
        return { command: [...jest, ...shared, '--listTests', '--json'], env, readReport: readList };
      const options = [
        `--reporters=${builtFile('jest-reporter.cjs')}`,
        // A snapshot written on the spot proves nothing.
        '--ci',
        `--cacheDirectory=${borrowCache(root, batch, job.folder)}`,
        '--bail=0',
        // A part of the suite would miss any threshold, and overwrite the report on the whole.
        '--coverageThreshold={}',
        '--coverageReporters=none',
        '--passWithNoTests',
        ...(job.jobs && !choosesWorkers ? [`--maxWorkers=${job.jobs}`] : []),
      ];
      return { command: [...jest, ...shared, ...options, '--runTestsByPath', '--', ...job.files], env };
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

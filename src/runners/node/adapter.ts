import { availableParallelism } from 'node:os';
import { builtFile } from '../../project/package';
import { isInstalled } from '../manifest';
import type { Runner } from '../runner';
import { pickOptions } from '../test-script';

/** Node's options that change how test files load and end. */
const SWITCHES =
  /^--(experimental-(?!test-cov|test-iso)|no-experimental-|expose-gc|enable-source-maps|test-force-exit)/;
const WITH_VALUE =
  /^(--(import|require|(experimental-)?loader|conditions|env-file(-if-exists)?|test-timeout)|-[rC])$/;

export const runner: Runner = {
  recorder: 'preload',
  prepare({ cwd, files, rule, script }) {
    const options = rule?.args ?? pickOptions(script?.args ?? [], SWITCHES, WITH_VALUE);
    const hasLoader = options.some((option) => /^(--import|--require|-r|--.*loader|--.*-types)/.test(option));
    const needsTsx =
      script?.launcher.includes('tsx') || files.some((file) => /\.([cm]?ts|[jt]sx)$/.test(file));
    const tsx = needsTsx && !hasLoader && isInstalled('tsx', cwd) ? ['--import', 'tsx'] : [];
    const [, width] = /--test-concurrency[= ](\d+)/.exec(script?.args.join(' ') ?? '') ?? [];
    return (job) => ({
      command: [
        process.execPath,
        builtFile('node-driver.cjs'),
        job.folder,
        String(job.jobs ?? width ?? availableParallelism()),
        ...tsx,
        ...options,
      ],
    });
  },
};

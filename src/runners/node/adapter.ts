import { availableParallelism } from 'node:os';
import { builtFile } from '../../project/package';
import { isInstalled } from '../manifest';
import type { Runner } from '../runner';
import { loadedVariables, nodeOptions } from '../script-launch';

export const runner: Runner = {
  recorder: 'preload',
  prepare({ cwd, files, rule, script }, root) {
    const given = rule?.args ?? nodeOptions(script);
    // The one option of tsx's own that changes how files load.
    const tsconfig = given.find((option) => option.startsWith('--tsconfig='));
    const options = given.filter((option) => option !== tsconfig);
    const env = {
      ...loadedVariables(root, script),
      ...(tsconfig && { TSX_TSCONFIG_PATH: tsconfig.replace(/.*?=/, '') }),
    };
    const hasLoader = options.some((option) => /^(--import|--require|-r|--.*loader|--.*-types)/.test(option));
    const needsTsx = script?.isTsx || (!hasLoader && files.some((file) => /\.([cm]?ts|[jt]sx)$/.test(file)));
    const forFiles = [...(needsTsx && isInstalled('tsx', cwd) ? ['--import', 'tsx'] : []), ...options];
    // The driver runs the global setup, so then it needs the loaders too. Each file's process inherits them.
    const globalSetup = options.filter((option) => option.startsWith('--test-global-setup='));
    const [before, after] =
      globalSetup.length > 0
        ? [forFiles.filter((option) => !globalSetup.includes(option)), globalSetup]
        : [[], forFiles];
    const [, width] = /--test-concurrency[= ](\d+)/.exec(script?.nodeArgs.join(' ') ?? '') ?? [];
    return (job) => ({
      command: [
        process.execPath,
        ...before,
        builtFile('node-driver.cjs'),
        job.folder,
        String(job.jobs ?? width ?? availableParallelism()),
        ...after,
      ],
      env,
    });
  },
};

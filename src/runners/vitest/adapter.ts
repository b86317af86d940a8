import { join } from 'node:path';
import { SpxError } from '../../project/errors';
import { builtFile } from '../../project/package';
import { installedRunner, readManifest } from '../manifest';
import type { Runner } from '../runner';
import { loadedVariables, nodeOptions } from '../script-launch';

const OLDEST_MAJOR = 3;

export const runner: Runner = {
  recorder: 'preload',
  prepare(batch, root) {
    const version = readManifest(root, installedRunner(root, batch))?.version ?? '';
    if (parseInt(version) < OLDEST_MAJOR) {
      throw new SpxError(
        'SPX_NO_RUNNER',
        `needs vitest ${OLDEST_MAJOR} or later, and ${version} is installed`,
        {
          file: batch.files[0],
          hint: 'Upgrade vitest, or run it as a command with a JUnit report.',
        },
      );
    }
    const { rule, script } = batch;
    const given =
      rule?.config === undefined
        ? (rule?.args ?? script?.args)
        : [...(rule.args ?? []), `--config=${join(root, rule.config)}`];
    const env = loadedVariables(root, script);
    return (job) => ({
      command: [
        process.execPath,
        ...nodeOptions(script),
        builtFile('vitest-driver.cjs'),
        job.folder,
        ...(given ?? []),
      ],
      env,
    });
  },
};

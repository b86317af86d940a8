import { builtFile } from '../../project/package';
import { installedRunner, namedConfig } from '../manifest';
import type { Runner } from '../runner';

export const runner: Runner = {
  recorder: 'preload',
  prepare(batch, root) {
    installedRunner(root, batch);
    const config = namedConfig(root, batch);
    return (job) => ({
      command: [process.execPath, builtFile('vitest-driver.cjs'), job.folder, ...(config ? [config] : [])],
    });
  },
};

import { defineConfig } from 'vitest/config';
import { SOURCE_DIGEST } from './scripts/source-digest.mts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Source that a test imports must take the built binary's evidence for its own.
    env: { SPX_SOURCE_DIGEST: SOURCE_DIGEST },
    globalSetup: 'test/support/global-setup.ts',
    // Tests wait on real processes. The limit only ends a hang; it measures nothing.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
  },
});

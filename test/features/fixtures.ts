import { PNG } from 'pngjs';
import { sha256 } from '../../src/project/hash';
import { parseList } from '../../src/features/list/parse';
import { noteView } from '../../src/features/evidence/views';
import { createRepo } from '../support/repo';

export const SEEDED = { seed: 20270102, numRuns: 150 };

export const entry = (id, extra = {}) => ({
  id,
  name: `Feature ${id}`,
  description: `${id} works`,
  status: 'pending',
  screenshot: null,
  verifiedAt: null,
  ...extra,
});

/** A list in the documented schema, with right counts. */
export function documented(tests) {
  const count = (status) => tests.filter((test) => test.status === status).length;
  return {
    tests,
    metadata: {
      totalTests: tests.length,
      passed: count('passed'),
      failed: count('failed'),
      pending: count('pending'),
    },
  };
}

export const listOf = (value) =>
  parseList(typeof value === 'string' ? value : JSON.stringify(value, null, 2), 'tests.json');

/** A repository with this list and some code, and the project that operations take. */
export function repoWith(list, files = {}, config = {}) {
  const repo = createRepo({ 'app.js': 'one\n', ...(list && { 'tests.json': list }), ...files });
  return Object.assign(repo, { project: { root: repo.dir, config } });
}

/** A PNG whose pixels come from `colour(x, y)`, as RGBA. */
export function png(colour, width = 40, height = 30) {
  const image = new PNG({ width, height });
  for (let at = 0; at < width * height; at++)
    image.data.set(colour(at % width, Math.floor(at / width)), at * 4);
  return PNG.sync.write(image);
}

export const picture = (seed) => png((x, y) => [(x * 20 + seed) % 256, y * 8, seed % 256, 255]);

/** Saves an image and notes that it was viewed, as a hook does. */
export function shootAndView(repo, file, bytes) {
  repo.write({ [file]: bytes });
  noteView(repo.dir, sha256(bytes));
}

import { expect, test } from 'vitest';
import { listFeatures, verifyFeatures } from '../../src/features';
import { documented, entry, repoWith } from './fixtures';

/** Long enough for results to be stored four at a time. Only the first ten entries have a check. */
function longList(commands) {
  const tests = Array.from({ length: 100 }, (_, i) =>
    entry(`T${i + 1}`, i < 10 ? { verify: { run: commands[`T${i + 1}`] ?? 'true' } } : {}),
  );
  return repoWith(documented(tests));
}

const passed = async (repo) => (await listFeatures(repo.project, { status: ['passed'] })).features;

test('every result of a long list is stored, with its count, receipt and line', async () => {
  const repo = longList({ T2: 'false' });
  const { ok, results } = await verifyFeatures(repo.project);
  expect([ok, results.length]).toEqual([false, 10]);
  expect(repo.readJson('tests.json').metadata).toEqual({
    totalTests: 100,
    passed: 9,
    failed: 1,
    pending: 90,
  });
  expect((await passed(repo)).map(({ evidence }) => evidence)).toEqual(Array(9).fill('fresh'));
  expect(repo.read('claude-progress.txt').match(/^- T\d+/gm)).toEqual(results.map(({ id }) => `- ${id}`));
});

test('a kill keeps the earlier batches, and leaves no pass without its receipt', async () => {
  const repo = longList({ T7: 'kill -9 $PPID' });
  await repo.spx('feature', 'verify', '--all');
  const kept = await passed(repo);
  expect(kept.length).toBeGreaterThanOrEqual(4);
  expect(kept.filter(({ evidence }) => evidence !== 'fresh')).toEqual([]);
});

test('an interruption keeps every finished result', async () => {
  const repo = longList({ T7: 'kill -INT $PPID; sleep 30' });
  await repo.spx('feature', 'verify', '--all');
  expect((await passed(repo)).map(({ id }) => id)).toEqual(['T1', 'T2', 'T3', 'T4', 'T5', 'T6']);
});

test('no pass is fresh on code that changed after its check', async () => {
  const repo = longList({ T6: 'echo two > app.js' });
  await verifyFeatures(repo.project);
  const evidence = (await passed(repo)).map((row) => row.evidence);
  expect(evidence.slice(0, 6)).toEqual(Array(6).fill('outdated'));
  expect(evidence.at(-1)).toBe('fresh');

  repo.write({ 'app.js': 'one\n' });
  expect((await passed(repo)).slice(6).map((row) => row.evidence)).toEqual(Array(4).fill('outdated'));
});

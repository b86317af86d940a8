import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { SpxError } from '../../src/project/errors';
import { mergeShards, parseShardResult } from '../../src/tree/merge-shards';
import { createRepo } from '../support/repo';
import { nodeTest } from '../support/runners';
import { onlyShard, recordedRepo, testOf } from './fixtures';

const A = 'spx/10-a.capability';
const essence = ({ ok, nodes, tests, strays }) => ({
  ok,
  nodes,
  strays,
  tests: tests.map((result) => ({ ...result, durationMs: 0 })),
});

/** Each shard runs without a cache, as on a machine of its own. */
async function runShards(repo, total, ...flags) {
  const shards = [];
  for (let index = 1; index <= total; index++) {
    repo.remove('.spx');
    shards.push((await repo.spx('check', '--shard', `${index}/${total}`, '--json', ...flags)).json);
  }
  return shards;
}

/** In a folder that is not the project, as a job without a checkout does. */
function merge(shards, ...flags) {
  const files = Object.fromEntries(shards.map((shard, i) => [`shard-${i}.json`, shard]));
  return createRepo(files).spx('report', '--merge', ...Object.keys(files), ...flags);
}

describe('shards of a real tree', () => {
  let repo, green, red, whole;
  beforeAll(async () => {
    repo = await recordedRepo({
      ...testOf('one', `${A}/10-split.story/tests/one.test.js`),
      ...testOf('two', `${A}/10-split.story/tests/two.test.js`),
      [`${A}/20-edited.story/tests/edited.test.js`]: nodeTest(),
      [`${A}/30-gone.story/tests/gone.test.js`]: nodeTest(),
      'spx/20-b.capability/tests/b.test.js': nodeTest(),
      'spx.config.yaml': 'tests:\n  always_run: ["**/b.test.js"]\n',
    });
    green = await runShards(repo, 2);
    repo.edit('src/one.js', '1', '2');
    repo.edit('src/two.js', '1', '2');
    repo.edit(`${A}/20-edited.story/tests/edited.test.js`, 'case 0', 'renamed');
    repo.remove(`${A}/30-gone.story/tests/gone.test.js`);
    repo.write({ 'spx/30-new.capability/tests/new.test.js': nodeTest() });
    repo.commit();
    red = await runShards(repo, 3);
    repo.remove('.spx');
    whole = (await repo.spx('check', '--json')).json;
  });

  test('merge into a pass, though no shard alone saw the whole of a node', async () => {
    expect(green.map(({ nodes }) => nodes[1].local)).toEqual(['recorded', 'recorded']);
    const { code, json } = await merge(green, '--json');
    expect(code).toBe(0);
    expect(json.nodes.map(({ state }) => state)).toEqual(Array(5).fill('passing'));
    expect(json.summary).toMatchObject({ total: 4, proven: 4 });
  });

  test('merge into what an unsharded run gives, in any order', async () => {
    const { code, json } = await merge(red.toReversed(), '--format', 'json');
    expect(code).toBe(1);
    expect(whole.nodes[1].reasons).toEqual(['one.test.js fails', 'two.test.js fails']);
    expect(essence(json)).toEqual(essence(whole));
  });

  test.each([
    [[], '4 test files: 2 failed, 2 passed'],
    [['--format', 'md'], '| Broken | spx/10-a.capability/10-split.story | regressed |'],
    [['--format', 'junit'], '<testsuites name="spx" tests="7" failures="4" errors="0" skipped="1"'],
    [['--format', 'html'], '1 of 5 claims proven</title>'],
  ])('are rendered with %j', async (flags, text) => {
    const { code, stdout } = await merge(red, ...flags);
    expect(stdout).toContain(text);
    expect(code).toBe(1);
  });

  const stamped = (shard, change) => ({ ...shard, shard: { ...shard.shard, ...change } });
  test.each([
    ['missing', () => [green[0]], 'shard 2/2 is missing'],
    ['repeated', () => [green[0], green[1], green[0]], 'repeats shard 1/2'],
    [
      'from another commit',
      () => [red[0], red[1], stamped(red[2], { commit: green[0].shard.commit })],
      'another commit',
    ],
    [
      'from another tree',
      () => [green[0], stamped(green[1], { tree: red[0].shard.tree })],
      'other records or test files',
    ],
    ['of another total', () => [green[0], stamped(green[1], { total: 3 })], 'is one of 3 shards'],
    ['cut short', () => [{ ...green[0], tests: green[0].tests.slice(1) }, green[1]], 'ran 2 of its 3 files'],
    ['a plain check', () => [whole], 'A single run is shard 1/1'],
    [
      'an error',
      () => [green[0], { ok: false, error: { message: 'interrupted' } }],
      'did not finish: interrupted',
    ],
    ['empty', () => [green[0], ''], 'shard-1.json: is empty'],
  ])('fail the merge where one is %s', async (_, shards, message) => {
    const { code, stdout, stderr } = await merge(shards(), '--format', 'md');
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(message);
  });

  test('fail the merge where one really bailed', async () => {
    const { code, stderr } = await merge(await runShards(repo, 1, '--bail', '--jobs', '1'));
    expect(stderr).toContain('without --bail');
    expect(code).toBe(2);
  });
});

describe('the rules', () => {
  const filesOf = (amount) => Array.from({ length: amount }, (_, i) => ({ file: `n/${i}.test.js` }));

  test('any deal of files is put back in order', () => {
    const property = fc.property(fc.nat(30), fc.integer({ min: 1, max: 9 }), (amount, total) => {
      const all = onlyShard([{ path: 'n', local: 'recorded' }], filesOf(amount));
      const shards = Array.from({ length: total }, (_, i) => ({
        ...all,
        source: `${i}`,
        tests: all.tests.filter((_test, position) => position % total === i),
        shard: { ...all.shard, index: i + 1, total },
      }));
      expect(mergeShards(shards.toReversed()).tests).toEqual(all.tests);
    });
    fc.assert(property, { seed: 8, numRuns: 100 });
  });

  test('a file that two shards ran cannot stand in for one that none did', () => {
    const all = onlyShard([{ path: 'n', local: 'recorded' }], filesOf(1));
    const shards = [1, 2].map((index) => ({
      ...all,
      source: 's',
      shard: { ...all.shard, index, total: 2, files: 2 },
    }));
    expect(() => mergeShards(shards)).toThrow('as another shard did');
  });

  test('a shard with any one value replaced is merged or refused, and never crashes', () => {
    const sound = onlyShard([{ path: 'n', local: 'passing' }], filesOf(2));
    const places = (shard) => [shard, shard.shard, shard.nodes[0], shard.tests[0]];
    const property = fc.property(fc.nat(3), fc.nat(), fc.jsonValue({ maxDepth: 2 }), (place, key, value) => {
      const shard = structuredClone(sound);
      const target = places(shard)[place];
      const keys = Object.keys(target);
      target[keys[key % keys.length]] = value;
      try {
        mergeShards([parseShardResult(`\uFEFF${JSON.stringify(shard)}\r\n`, 'shard.json')]);
      } catch (error) {
        expect(error).toBeInstanceOf(SpxError);
      }
    });
    fc.assert(property, { seed: 8, numRuns: 500 });
  });
});

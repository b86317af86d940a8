import { PNG } from 'pngjs';
import { createRepo } from '../support/repo';
import { header } from '../support/runners';

export const HOSTILE = `</script><!--<img src=x onerror="window.hacked=1">]]> [a](b) | \`*x*\` &amp; \u001b[31m`;

/** A node:test file that passes while `src/NAME.js` exports a `value` of 1. */
export function testOf(name, path) {
  const source = `${'../'.repeat(path.split('/').length - 1)}src/${name}.js`;
  const body = `test('${name} is 1', () => assert.equal(value, 1));\n`;
  return {
    [path]: `${header('node')}import { value } from '${source}';\n${body}`,
    [`src/${name}.js`]: 'export const value = 1;\n',
  };
}

export async function recordedRepo(files) {
  const repo = createRepo({ 'package.json': { type: 'module' }, ...files });
  const { code, output } = await repo.spx('record', '--all');
  if (code !== 0) throw new Error(output);
  repo.commit();
  return repo;
}

/** A picture that is not blank. */
export function stripes(width = 64) {
  const image = new PNG({ width, height: 32 });
  image.data.forEach((_, at) => (image.data[at] = at % 4 === 3 || at % 64 < 32 ? 255 : 0));
  return PNG.sync.write(image);
}

/** The JSON of a whole check as its only shard, for trees that would be slow to make. */
export function onlyShard(nodes, tests) {
  return {
    ok: !nodes.some(({ local }) => local === 'regressed' || local === 'stale'),
    nodes: nodes.map((node) => ({ reasons: [], evidence: 'fresh', ...node })),
    tests: tests.map((test) => ({ outcome: 'passed', reused: false, cases: 1, skipped: 0, ...test })),
    strays: [],
    shard: { index: 1, total: 1, commit: null, tree: 'tree', files: tests.length, evidence: {} },
  };
}

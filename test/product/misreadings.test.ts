/** Files that would be read as something other than what their authors wrote. */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createRepo } from '../support/repo';

const SUITE = 'tests:\n  - id: a\n    run: printf "\\303\\251chec"\n    expect: {not_contains: échec}\n';

describe.each(['latin1', 'utf16le'])('%s', (encoding) => {
  test.each([
    ['suite.yaml', SUITE, ['scenario', 'run-all', 'suite.yaml']],
    ['spx.config.yaml', 'tree: {exclude: café}', ['status']],
    [
      'spx/1-a.story/test-record.yaml',
      'tests:\n  - file: café.test.js\n    passed_at: 2026-01-01T00:00:00Z\n',
      ['status'],
    ],
    ['.gitattributes', 'café binary\n', ['init']],
  ])('%s', async (file, text, command) => {
    const bytes = Buffer.from(encoding === 'utf16le' ? `\uFEFF${text}` : text, encoding);
    const repo = createRepo({ [file]: bytes });
    const { code, output } = await repo.spx(...command);
    expect([code, output]).toEqual([2, expect.stringContaining(`${file}: is not UTF-8`)]);
    expect(readFileSync(repo.path(file))).toEqual(bytes);
  });
});

test('lint sees a text that YAML cuts at a #', async () => {
  const suite = (id, text) => `  - id: ${id}\n    run: echo\n    expect:\n      contains: ${text}\n`;
  const repo = createRepo({
    'suite.yaml': `tests:\n${suite('cut', 'issue #42')}${suite('meant', 'done # as it says')}`,
  });
  expect((await repo.spx('scenario', 'lint', 'suite.yaml', '--json')).json.findings).toMatchObject([
    { id: 'cut', rule: 'cut-by-comment' },
  ]);
});

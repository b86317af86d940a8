import { expect, test } from 'vitest';
import { parseConfig } from '../../src/project/config/schema';
import { parseYaml } from '../../src/project/yaml';

test.each([
  [
    'tree:\n  root: src\n  node: folders\n',
    'spx.config.yaml:3: tree.node: unknown key "node". Did you mean "nodes"?',
  ],
  [
    'runners:\n  - files: a\n  - files: b\n    use: vitset\n',
    'spx.config.yaml:4: runners[1].use: expected ("vitest"',
  ],
  ['# note\nrunners:\n  - command: x\n', 'spx.config.yaml:3: runners[0].files: is missing'],
  ['tree: {root: a}\ntree: {}\n', 'spx.config.yaml:2: cannot be parsed: duplicated mapping key'],
  ['done: all\n<<<<<<< HEAD\na: 1\n=======\n>>>>>>> b\n', 'spx.config.yaml:2: holds merge conflict markers'],
])('a faulty config names its line and cause: %j', (text, message) => {
  expect(() => parseConfig(text)).toThrow(message);
});

test('a BOM, CRLF, comments and one value for a list are read as meant', () => {
  expect(parseConfig('\uFEFF# ours\r\ntests:\r\n  allow_skips: a.test.js\r\n')).toEqual({
    tests: { allow_skips: ['a.test.js'] },
  });
  expect(parseConfig('# nothing yet\n')).toEqual({});
});

test('YAML that would never finish expanding is refused', () => {
  const levels = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`);
  expect(() => parseYaml(['a0: &a0 x', ...levels].join('\n'), 'f', 'text')).toThrow('aliases expand');
  expect(() => parseYaml('&a [*a]', 'f', 'text')).toThrow('aliases expand');
  expect(() => parseYaml('['.repeat(100_000), 'f', 'text')).toThrow(/f:1: cannot be parsed/);
});

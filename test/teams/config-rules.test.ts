import { expect, test } from 'vitest';
import { configChanges } from '../../src/audit/config-rules';
import { parseConfig } from '../../src/project/config/schema';

const changes = (before, after) =>
  configChanges(parseConfig(before), parseConfig(after), { tree: true, list: true, pages: true });

test.for([
  ['', 'tests: {allow_skips: a}'],
  ['tests: {allow_skips: [a, "!a/b"]}', 'tests: {allow_skips: [a]}'],
  ['tests: {always_run: [a, b]}', 'tests: {always_run: [a]}'],
  ['tests: {always_run: [a]}', 'tests: {always_run: [a, "!a/b"]}'],
  ['', 'tests: {inputs: [{files: a, paths: b}]}'],
  ['', 'tree: {exclude: a}'],
  ['', 'runners: [{files: "*.js", command: "true"}]'],
  ['', 'features: {not_code: src}'],
  ['', 'features: {browser: {allow_errors: "!"}}'],
  ['', 'features: {browser: {path: ./fake}}'],
  ['features: {app: {url: "http://a"}}', 'features: {app: {url: "http://b"}}'],
  ['features: {app: {url: "http://a"}}', 'features: {app: {url: "http://a", reuse: true}}'],
  ['', 'scenarios: {agent_command: echo}'],
  ['done: all', 'done: touched'],
])('from {%s} to {%s} loosens', ([before, after]) => {
  expect(changes(before, after).map(({ loosens }) => loosens)).toEqual([true]);
});

test.for([
  ['tests: {allow_skips: [a, b]}', 'tests: {allow_skips: [a]}'],
  ['tree: {exclude: a}', 'tree: {exclude: [a, "!a/b"]}'],
  ['tree: {exclude: a}', ''],
  ['', 'tests: {always_run: a}'],
  ['', 'tests: {timeout: 900}'],
  ['', 'done: all'],
])('from {%s} to {%s} does not', ([before, after]) => {
  expect(changes(before, after).map(({ loosens }) => loosens)).toEqual([false]);
});

test('a first app is free only while no page check of the base could be pointed at it', () => {
  const app = { features: { app: { url: 'http://a' } } };
  const loosens = (pages) => configChanges({}, app, { tree: true, list: true, pages })[0].loosens;
  expect([loosens(false), loosens(true)]).toEqual([false, true]);
});

test('comments, layout and defaults that are written out are no change', () => {
  expect(
    changes(
      'tests: {allow_skips: a}',
      '# why\ntree: {root: ./spx/, nodes: spec}\ntests:\n  allow_skips: [a]',
    ),
  ).toEqual([]);
});

import * as v from 'valibot';
import { closedObject } from '../validate';
import { seconds, setting, text, texts } from './fields';

export const treeSection = closedObject({
  root: setting(text, 'The folder that holds the tree. Default: spx, or the project root for folders.'),
  nodes: setting(
    v.picklist(['spec', 'folders']),
    'spec: folders named {index}-{slug}.{type}. folders: each folder that holds or leads to tests.',
  ),
  exclude: setting(texts, 'Globs of files that look like tests and are not.'),
});

const files = v.nonOptional(setting(texts, 'Globs of the test files that this applies to. Required.'));

export const runnerRule = closedObject({
  files,
  use: setting(
    v.picklist(['vitest', 'jest', 'node', 'pytest', 'command']),
    'The runner for these files. Default: command.',
  ),
  command: setting(text, 'A shell command. {file} runs it once per file, {files} once for all.'),
  junit: setting(text, 'The JUnit report that the command writes, unless it writes to {junit}.'),
  config: setting(text, "The runner's config file, where the runner would not find it itself."),
  args: setting(texts, 'Options for the runner, in place of those in the test script.'),
  python: setting(text, 'The interpreter for pytest.'),
  inputs: setting(texts, 'Globs of everything that these files depend on and spx cannot observe.'),
  env: setting(texts, 'Environment variables that count as inputs of these files.'),
});

export const testsSection = closedObject({
  timeout: setting(seconds, 'Seconds that a runner may go without finishing a file. Default: 600.'),
  build: setting(
    v.union([v.string(), v.literal(false)], 'a command, or false'),
    'The command that builds what tests load, or false for none. Default: the build steps of `npm test`.',
  ),
  allow_skips: setting(texts, 'Globs of test files that may skip cases, such as platform-dependent ones.'),
  always_run: setting(texts, 'Globs of test files whose passes are never reused.'),
  inputs: setting(
    v.array(
      closedObject({
        files,
        paths: setting(texts, 'Globs of everything that these files depend on and spx cannot observe.'),
        env: setting(texts, 'Environment variables that count as inputs of these files.'),
      }),
    ),
    'Declared inputs, for test files that spx cannot fully observe.',
  ),
});

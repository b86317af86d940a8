import { join } from 'node:path';
import { judge } from '../../src/scenarios/judge/judge';
import { createVariables } from '../../src/scenarios/judge/variables';
import { parseSuite } from '../../src/scenarios/suite/parse';
import { createRepo, TOOLCHAINS } from '../support/repo';

export const SUITE = 'tests/functional/tests.yaml';
export const STATE = '.claude/test-state.json';
export const SEED = { seed: 20_240_115 };
export const MEMORY_SERVER = join(TOOLCHAINS, 'agents/node_modules/.bin/mcp-server-memory');

/** Values that break a runner which pastes them into a shell, a regex or a replacement string. */
export const AWKWARD_VALUES = [
  `it's "quoted" \\ '''`,
  '$& $1 $$ $`',
  '$(touch executed) `touch executed`; touch executed',
  `'; touch executed; '`,
  `"; touch executed; "`,
  '${other} ${HOME}',
  '.*+?^(a|b)[c]{2} # *',
  'two\n  lines\nEOF\n\ttabbed é😀',
];

/** A repository with this suite (YAML text, or data) in the usual place. */
export function suiteRepo(suite, files = {}) {
  const repo = createRepo({ [SUITE]: suite, ...files });
  const state = () => repo.readJson(STATE);
  return {
    ...repo,
    project: { root: repo.dir, config: {} },
    scenario: (...args) => repo.spx('scenario', ...args),
    state,
    statuses: () => state().tests.map(({ id, status }) => `${id} ${status}`),
    entry: (id) => state().tests.find((entry) => entry.id === id),
  };
}

/** Action tests t1, t2 and so on, which expect "ok". */
export function plainTests(amount) {
  return Array.from({ length: amount }, (_, i) => ({
    id: `t${i + 1}`,
    action: `Do ${i + 1}`,
    expect: [{ contains: 'ok' }],
  }));
}

/** Judges one test, in a suite where other tests save each of `variables`. */
export function verdictOf(test, observation, variables = {}) {
  const savers = Object.keys(variables).map((name, i) => ({ id: `saver${i}`, action: 'x', save_as: name }));
  const task = test.run || test.mcp ? {} : { action: 'x' };
  const { suite } = parseSuite(JSON.stringify([{ id: 'it', ...task, ...test }, ...savers]), SUITE);
  const observed = typeof observation === 'string' ? { text: observation } : observation;
  return judge(suite.tests[0], observed, createVariables(variables));
}

import type { SpxError } from '../../project/errors';
import { suggest } from '../../project/suggest';
import type { Scenario } from './model';

/** Makes the error for a fault at a test's index in the file, or at a key inside that test. */
export type Refuse = (
  keys: [index: number, ...keys: (string | number)[]],
  cause: string,
  hint: string,
) => SpxError;

/** File order, except that prerequisites come first. Refuses duplicate ids, unknown prerequisites and cycles. */
export function runningOrder(tests: readonly Scenario[], refuse: Refuse): Scenario[] {
  const byId = new Map<string, Scenario>();
  for (const test of tests) {
    if (byId.has(test.id))
      throw refuse([test.index, 'id'], `duplicate id "${test.id}"`, 'Give each test its own id.');
    byId.set(test.id, test);
  }
  const prerequisitesOf = (test: Scenario): Scenario[] =>
    test.dependsOn.map((id, i) => {
      const prerequisite = byId.get(id);
      if (prerequisite) return prerequisite;
      const cause = `test "${test.id}" depends on "${id}", which is not in the suite`;
      throw refuse([test.index, 'depends_on', i], cause, suggestAmong(id, [...byId.keys()]));
    });

  const ordered = new Set<Scenario>();
  // Not recursive, since a generated chain can be longer than the call stack.
  const trail: Scenario[] = [];
  const entered = new Set<Scenario>();
  for (const first of tests) {
    trail.push(first);
    for (let test = trail.at(-1); test; test = trail.at(-1)) {
      entered.add(test);
      const [waiting] = prerequisitesOf(test)
        .filter((prerequisite) => !ordered.has(prerequisite))
        .sort((a, b) => a.index - b.index);
      if (!waiting) {
        ordered.add(test);
        trail.pop();
      } else if (entered.has(waiting)) {
        const cycle = [...trail.slice(trail.indexOf(waiting)), waiting].map(({ id }) => id).join(' -> ');
        throw refuse(
          [test.index, 'depends_on'],
          `depends_on forms a cycle: ${cycle}`,
          'Remove one of its links.',
        );
      } else {
        trail.push(waiting);
      }
    }
  }
  return [...ordered];
}

/** Like `suggest`, without listing the names of a whole suite. */
export function suggestAmong(word: string, names: string[]): string {
  const hint = suggest(word, names);
  return hint.length > 300 ? `${hint.slice(0, 300)}…` : hint;
}

/** The chosen tests and all that they depend on, in running order. */
export function withPrerequisites(
  tests: readonly Scenario[],
  isChosen: (test: Scenario) => boolean,
): Scenario[] {
  const needed = new Set<string>();
  for (const test of tests.toReversed()) {
    if (needed.has(test.id) || isChosen(test)) for (const id of [test.id, ...test.dependsOn]) needed.add(id);
  }
  return tests.filter((test) => needed.has(test.id));
}

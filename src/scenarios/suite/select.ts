import { SpxError } from '../../project/errors';
import type { Filters, Scenario, Suite } from './model';
import { suggestAmong, withPrerequisites } from './order';

/** The filters that were given, or `undefined` for the whole suite. */
export function givenFilters({ category, tag, filter }: Filters): Filters | undefined {
  const given = Object.entries({ category, tag, filter }).filter(([, values]) => values?.length);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** The tests of a run. A filter that matches nothing is an error, as a typo must not pass for a green run. */
export async function selectTests({ file, tests }: Suite, filters: Filters = {}): Promise<Scenario[]> {
  const picomatch = filters.filter && (await import('picomatch')).default;
  const noMatch = (cause: string, hint: string): SpxError =>
    new SpxError('SPX_NO_TESTS', cause, { file, hint });
  const matcher = (
    kind: keyof Filters,
    namesOf: (test: Scenario) => string[],
  ): ((test: Scenario) => boolean) => {
    const matchers = (filters[kind] ?? []).map((value) => {
      const isMatch =
        picomatch && kind === 'filter' && value ? picomatch(value, { bash: true, dot: true }) : () => false;
      const matches = (test: Scenario): boolean =>
        namesOf(test).some((name) => name === value || isMatch(name));
      if (tests.some(matches)) return matches;
      const known = [...new Set(tests.flatMap(namesOf))];
      const hint = known.length > 0 ? suggestAmong(value, known) : `No test has a ${kind}.`;
      throw noMatch(`no test matches --${kind} "${value}"`, hint);
    });
    return (test) => matchers.length === 0 || matchers.some((matches) => matches(test));
  };
  const kinds = [
    matcher('category', ({ category }) => (category === undefined ? [] : [category])),
    matcher('tag', ({ tags }) => tags),
    matcher('filter', ({ id }) => [id]),
  ];
  const selected = withPrerequisites(tests, (test) => kinds.every((matches) => matches(test)));
  if (selected.length === 0) throw noMatch('no test matches all of the filters', 'Leave one of them out.');
  return selected;
}

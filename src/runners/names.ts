/** Which files are tests. This goes by name alone, so that `status` need not start a runner. */
import { globMatcher, type Matcher } from '../project/glob';
import type { Config } from '../project/config/schema';

export const JAVASCRIPT = /\.[cm]?[jt]sx?$/;

const OTHER_LANGUAGES = 'py|rb|go|rs|sh|bash|bats|php|java|kt|cs|swift|exs|lua|dart|pl|c|cc|cpp';
/** Wider than the runners that spx knows: a test in another language must be an error, not be passed over. */
export const TEST_NAME: RegExp = new RegExp(
  `[._](test|spec)\\.([cm]?[jt]sx?|${OTHER_LANGUAGES})$|(^|/)test_[^/]*\\.(${OTHER_LANGUAGES})$`,
);

export async function testFileMatcher({ runners = [], tree }: Config): Promise<Matcher> {
  const isExcluded = await globMatcher(tree?.exclude);
  const rules = await Promise.all(runners.map((rule) => globMatcher(rule.files)));
  return (path) => (TEST_NAME.test(path) || rules.some((claims) => claims(path))) && !isExcluded(path);
}

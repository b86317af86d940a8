/** Which changes to the config ask less of a claim. Pure. */
import { isSameValue } from '../features/list/criteria';
import { isFields } from '../features/list/model';
import type { Config } from '../project/config/schema';
import { treeFolder } from '../tree/discover';

export interface ConfigChange {
  key: string[];
  /** Such as `tests.allow_skips gains "a.test.js"`. */
  description: string;
  loosens: boolean;
}

type Loosens = (before: unknown, after: unknown) => boolean;

const never: Loosens = () => false;
const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const gained = (before: unknown, after: unknown): unknown[] =>
  itemsOf(after).filter((item) => !itemsOf(before).some((old) => isSameValue(old, item)));
const isException = (glob: unknown): boolean => String(glob).startsWith('!');
const matchesMore: Loosens = (before, after) =>
  !gained(before, after).every(isException) || gained(after, before).some(isException);

/** A key that is not here loosens by any change: nobody can tell what another command or runner would prove. */
const LOOSENS: Record<string, Loosens> = {
  done: (before) => before === 'all',
  'tree.exclude': matchesMore,
  'tests.allow_skips': matchesMore,
  'tests.always_run': (before, after) => matchesMore(after, before),
  'tests.timeout': never,
  'features.not_code': matchesMore,
  'features.timeout': never,
  'features.app.timeout': never,
  'features.app.reuse': (_, after) => after === true,
  'features.browser.allow_errors': (before, after) => gained(before, after).length > 0,
  'features.browser.timeout': never,
  'scenarios.timeout': never,
  // The list's own rules judge where it is, however it came to be there.
  'features.list': never,
};

/** Where the base has no tree, list or page check, the keys for them judge nothing yet, so a branch can adopt spx. */
export function configChanges(
  before: Config,
  after: Config,
  had: { tree: boolean; list: boolean; pages: boolean },
): ConfigChange[] {
  const governs: Record<string, boolean> = {
    tree: had.tree,
    runners: had.tree,
    tests: had.tree,
    features: had.list,
    'features.app': had.pages || before.features?.app !== undefined,
    scenarios: had.list || before.scenarios !== undefined,
  };
  return differences([], withDefaults(before), withDefaults(after)).map(([key, old, now]) => ({
    key,
    description: `${key.join('.')} ${describe(old, now)}`,
    loosens:
      (governs[key.slice(0, 2).join('.')] ?? governs[key[0] ?? ''] ?? true) &&
      (LOOSENS[key.join('.')]?.(old, now) ?? true),
  }));
}

/** Writing a default out changes nothing. */
function withDefaults(config: Config): Config {
  return {
    ...config,
    tree: { ...config.tree, root: treeFolder(config), nodes: config.tree?.nodes ?? 'spec' },
  };
}

function differences(key: string[], before: unknown, after: unknown): [string[], unknown, unknown][] {
  if (isSameValue(before, after)) return [];
  const [old = {}, now = {}] = [before, after];
  if (!isFields(old) || !isFields(now)) return [[key, before, after]];
  const names = new Set([...Object.keys(old), ...Object.keys(now)]);
  return [...names].flatMap((name) => differences([...key, name], old[name], now[name]));
}

function describe(before: unknown, after: unknown): string {
  const shown = (value: unknown): string => JSON.stringify(value);
  const [added, removed] = [gained(before, after), gained(after, before)];
  const parts = [
    ...(added.length > 0 ? [`gains ${added.map(shown).join(', ')}`] : []),
    ...(removed.length > 0 ? [`loses ${removed.map(shown).join(', ')}`] : []),
  ];
  if (parts.length > 0) return parts.join(' and ');
  if (after === undefined) return `is no longer ${shown(before)}`;
  return before === undefined ? `is now ${shown(after)}` : `went from ${shown(before)} to ${shown(after)}`;
}

import { existsSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { writeClaim } from '../project/claims';
import { errorCode, SpxError } from '../project/errors';
import { readExactText } from '../project/files';
import { withLock } from '../project/lock';
import { relativePath } from '../project/paths';
import type { Project } from '../project/project';
import { parseYaml } from '../project/yaml';
import { DEPENDENCY_KEYS, NAME_KEYS, OUTCOME_KEYS, textOf } from './list/criteria';
import { parseJson } from './list/json';
import { loadList } from './list/load';
import { readOutline } from './list/markdown';
import { type Fields, isFields } from './list/model';
import { ENTRIES_KEYS, NOT_A_LIST, parseList } from './list/parse';
import { FEATURES_LOCK, LIST_NAMES, type ListOption, locateList } from './locate';

export interface InitOptions extends ListOption {
  /** A JSON, YAML or Markdown list of features, absolute or relative to the root. Default: an empty list. */
  from?: string | undefined;
}

export interface Initialized {
  ok: true;
  list: string;
  features: { id: string; name: string; status: 'pending' }[];
}

const SOURCE_HINT = 'Give a JSON or YAML list of names or of {name, description}, or a Markdown list.';
/** Whatever the source says, a new list starts with nothing passed. */
const NOT_COPIED = new Set([...OUTCOME_KEYS, 'id', 'description']);

/** Creates a list in the documented schema. It never replaces one. */
export function initFeatures(project: Project, options: InitOptions = {}): Initialized {
  const { root } = project;
  const source = options.from === undefined ? undefined : relativePath(root, resolve(root, options.from));
  const tests = source === undefined ? [] : toEntries(readSource(root, source), source);
  const metadata = { totalTests: tests.length, passed: 0, failed: 0, pending: tests.length };
  const text = `${JSON.stringify({ tests, metadata }, null, 2)}\n`;
  const features = validated(text, source);

  return withLock(root, FEATURES_LOCK, () => {
    const present = locateList(project, options);
    const file =
      present === undefined || (present === source && isPlainSource(project, options))
        ? LIST_NAMES[0]
        : present;
    if (existsSync(join(root, file))) {
      const hint =
        'It works as it is: see "spx feature list" and "spx feature add". For a second list, give --list PATH.';
      throw new SpxError('SPX_EXISTS', 'exists already', { file, hint });
    }
    writeClaim(root, file, text);
    return { ok: true, list: file, features };
  });
}

/** Whether the source only has one of a list's usual names, as a `features.json` of bare names does. */
function isPlainSource(project: Project, options: InitOptions): boolean {
  if (options.list !== undefined || project.config.features?.list !== undefined) return false;
  try {
    loadList(project);
    return false;
  } catch (error) {
    return errorCode(error) === NOT_A_LIST;
  }
}

function readSource(root: string, file: string): unknown[] {
  const text = readExactText(join(root, file), file);
  if (text === undefined) throw new SpxError('SPX_NOT_FOUND', 'does not exist', { file, hint: SOURCE_HINT });
  // UTF-16 without a byte-order mark.
  if (text.includes('\0'))
    throw new SpxError('SPX_SYNTAX', 'is not UTF-8', { file, hint: 'Save it as UTF-8.' });
  const document = parseSource(text, file);
  const items = isFields(document) ? ENTRIES_KEYS.map((key) => document[key]).find(Array.isArray) : document;
  if (Array.isArray(items) && items.length > 0) return items;
  throw new SpxError('SPX_INVALID', 'holds no list of features', { file, hint: SOURCE_HINT });
}

function parseSource(text: string, file: string): unknown {
  const extension = extname(file).toLowerCase();
  if (extension === '.json') return parseJson(text, file);
  if (extension === '.yaml' || extension === '.yml') return parseYaml(text, file, 'typed').value;
  return readOutline(text, file).map(({ steps, ...item }) => (steps.length > 0 ? { ...item, steps } : item));
}

function toEntries(items: unknown[], file: string): Fields[] {
  const sources = items.map((item, i) => {
    const fields = asFields(item);
    const nameKey = [...NAME_KEYS, 'description'].find((key) => textOf(fields, [key]));
    if (nameKey !== undefined) return { fields, nameKey, id: `T${String(i + 1).padStart(3, '0')}` };
    throw new SpxError('SPX_INVALID', `feature ${i + 1} has no name`, { file, hint: SOURCE_HINT });
  });
  // The source's own ids give way to the new ones, so its dependencies must follow.
  const newIds = new Map<unknown, string>(sources.map(({ fields, nameKey, id }) => [fields[nameKey], id]));
  for (const { id } of sources) newIds.set(id, id);
  const ownIds = new Set<string>();
  for (const { fields, id } of sources.filter((source) => source.fields.id !== undefined)) {
    const own = String(fields.id);
    if (ownIds.has(own))
      throw new SpxError('SPX_INVALID', `duplicate id "${own}"`, { file, hint: 'Give each its own.' });
    ownIds.add(own);
    newIds.set(own, id);
  }
  const follow = (other: unknown): string => {
    const id = newIds.get(String(other));
    if (id !== undefined) return id;
    const hint = 'Name a dependency by its id or its name.';
    throw new SpxError('SPX_INVALID', `no feature is called ${JSON.stringify(other)}`, { file, hint });
  };

  return sources.map(({ fields, nameKey, id }) => {
    const extras = Object.entries(fields)
      .filter(([key]) => key !== nameKey && key !== 'name' && !NOT_COPIED.has(key))
      .map(([key, value]) => [key, DEPENDENCY_KEYS.includes(key) ? [value ?? []].flat().map(follow) : value]);
    const wording = { name: fields[nameKey], description: fields.description ?? '' };
    return {
      id,
      ...wording,
      status: 'pending',
      screenshot: null,
      verifiedAt: null,
      ...Object.fromEntries(extras),
    };
  });
}

/** An item is a name, an entry, or, as YAML reads `- Login: by email`, one name with its description. */
function asFields(item: unknown): Fields {
  if (!isFields(item)) return { name: typeof item === 'number' ? String(item) : item };
  const [only, other] = Object.entries(item);
  const isPair =
    only && !other && typeof only[1] === 'string' && ![...NAME_KEYS, ...NOT_COPIED].includes(only[0]);
  if (isPair) return { name: only[0], description: only[1] };
  return typeof item.name === 'number' ? { ...item, name: String(item.name) } : item;
}

/** The new list's faults are the source's, though not at the same lines. */
function validated(text: string, source: string | undefined): Initialized['features'] {
  try {
    return parseList(text, '').features.map(({ id, name }) => ({ id, name, status: 'pending' }));
  } catch (error) {
    if (!(error instanceof SpxError)) throw error;
    throw new SpxError(error.code, error.message.replace(/^:\d+: /, ''), {
      file: source,
      hint: error.details.hint,
    });
  }
}

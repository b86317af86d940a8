import { SpxError } from '../../project/errors';
import { suggest } from '../../project/suggest';
import { DEPENDENCY_KEYS, NAME_KEYS, textOf } from './criteria';
import { deriveIds } from './ids';
import { type JsonPath, lineAt, parseJson } from './json';
import { type Feature, type FeatureList, type Fields, isFields, type Verify } from './model';
import { type Fault, verifyFault } from './verify-field';
import { meaningOf, STATUS_KEYS, STATUS_WORDS, statusOf } from './vocabulary';

export const ENTRIES_KEYS = ['tests', 'features', 'userStories'];
/** The code of the error for valid JSON that is something else, such as feature flags. */
export const NOT_A_LIST = 'SPX_NOT_A_FEATURE_LIST';

/** Throws the error for a fault at a path within the entries. */
type Reject = (path: JsonPath, fault: Fault) => never;

/** Reads a list in any dialect. Whatever is wrong with it becomes an `SpxError` with file and line. */
export function parseList(text: string, file: string): FeatureList {
  const { entriesKey, header, entries } = findEntries(parseJson(text, file), file);
  const reject: Reject = (path, { cause, hint }) => {
    const line = lineAt(text, entriesKey === undefined ? path : [entriesKey, ...path]);
    throw new SpxError('SPX_INVALID', cause, { file, line, hint });
  };
  const features = entries.map((entry, index) => readEntry(entry, index, reject));
  const unnamed = features.filter(({ id }) => id === '');
  deriveIds(unnamed).forEach((id, i) => ((unnamed[i] as Feature).id = id));

  const byId = new Map<string, Feature>();
  for (const feature of features) {
    const { id, index } = feature;
    const first = byId.get(id);
    if (first) {
      const cause = `duplicate id "${id}", in entries ${first.index + 1} and ${index + 1}`;
      reject([index, 'id'], { cause, hint: 'Give each entry an id of its own.' });
    }
    byId.set(id, feature);
  }
  resolveDependencies(features, byId, reject);
  return { file, text, entriesKey, header, features, byId };
}

function findEntries(
  document: unknown,
  file: string,
): Pick<FeatureList, 'entriesKey' | 'header'> & { entries: unknown[] } {
  const notAList = (cause: string): SpxError =>
    new SpxError(NOT_A_LIST, `is not a feature list: ${cause}`, {
      file,
      hint: 'Name the list with --list PATH, or with features.list in spx.config.yaml.',
    });
  const top = isFields(document) ? document : {};
  const arrays = Array.isArray(document)
    ? [{ entriesKey: undefined, entries: document }]
    : ENTRIES_KEYS.flatMap((key) => (Array.isArray(top[key]) ? { entriesKey: key, entries: top[key] } : []));
  if (arrays.length === 0)
    throw notAList('it is no array, and has none under "tests", "features" or "userStories"');

  const [found, rival] = arrays.filter(({ entries }) => entries.some(looksLikeEntry));
  if (found && rival) {
    throw new SpxError(
      'SPX_INVALID',
      `has entries under both "${found.entriesKey}" and "${rival.entriesKey}"`,
      {
        file,
        hint: 'Keep them under one key.',
      },
    );
  }
  const chosen = found ?? arrays.find(({ entries }) => entries.length === 0);
  if (!chosen) throw notAList('no entry has a "status" or "passes" beside a name or description');
  const header = Object.fromEntries(Object.entries(top).filter(([key]) => key !== chosen.entriesKey));
  return { ...chosen, header };
}

function looksLikeEntry(entry: unknown): boolean {
  return isFields(entry) && STATUS_KEYS.some((key) => key in entry) && nameOf(entry) !== undefined;
}

function nameOf(fields: Fields): string | undefined {
  return textOf(fields, NAME_KEYS) ?? textOf(fields, ['description']) ?? idText(fields.id);
}

function idText(id: unknown): string | undefined {
  return (typeof id === 'string' && id.trim() !== '') || typeof id === 'number' ? String(id) : undefined;
}

function readEntry(fields: unknown, index: number, reject: Reject): Feature {
  const name = isFields(fields) ? nameOf(fields) : undefined;
  if (!isFields(fields) || name === undefined) {
    const hint = 'Write it as {"name": "...", "status": "pending"}.';
    return reject([index], { cause: `entry ${index + 1} is not an object with a name or description`, hint });
  }
  const id = idText(fields.id);
  const dependencies = dependenciesOf(fields);
  const fault = entryFault(fields, dependencies);
  if (fault) reject([index, fault.key], { ...fault, cause: `${id ?? `entry ${index + 1}`}: ${fault.cause}` });
  const description = textOf(fields, ['description']);
  return {
    id: id ?? '',
    index,
    name,
    description: description === name ? undefined : description,
    status: statusOf(fields),
    dependsOn: dependencies.map(String),
    verify: (fields.verify ?? undefined) as Verify | undefined,
    fields,
  };
}

function dependenciesOf(fields: Fields): unknown[] {
  const declared: unknown[] = [];
  for (const key of DEPENDENCY_KEYS) if (key in fields) declared.push(fields[key] ?? []);
  return declared.length === 0 ? declared : declared.flat().filter((id) => id !== '');
}

function entryFault(fields: Fields, dependencies: unknown[]): (Fault & { key: string }) | undefined {
  const { id, status, passes, verify } = fields;
  const isSet = (value: unknown): boolean => value !== undefined && value !== null;
  if (isSet(id) && idText(id) === undefined) {
    return { key: 'id', cause: `${JSON.stringify(id)} cannot be an id`, hint: 'Use text or a number.' };
  }
  if (isSet(status) && !meaningOf(status)) {
    const hint = suggest(typeof status === 'string' ? status : '', STATUS_WORDS);
    return { key: 'status', cause: `unknown status ${JSON.stringify(status)}`, hint };
  }
  if (isSet(passes) && typeof passes !== 'boolean') {
    const hint = 'Use true or false, without quotes.';
    return { key: 'passes', cause: `"passes" cannot be ${JSON.stringify(passes)}`, hint };
  }
  if (dependencies.some((other) => idText(other) === undefined)) {
    const key = DEPENDENCY_KEYS.find((name) => name in fields) as string;
    return { key, cause: 'a dependency must be an id', hint: `Write, for example, "${key}": ["T001"].` };
  }
  // Passed over, it would leave a screenshot as the proof.
  const key = ['Verify', 'VERIFY'].find((name) => isFields(fields[name]));
  if (key) return { key, cause: `unknown key "${key}"`, hint: 'Did you mean "verify"?' };
  const fault = isSet(verify) ? verifyFault(verify) : undefined;
  return fault && { ...fault, key: 'verify' };
}

/** Turns dependencies given by name into ids, and refuses a cycle. */
function resolveDependencies(features: Feature[], byId: Map<string, Feature>, reject: Reject): void {
  const dependents = features.filter(({ dependsOn }) => dependsOn.length > 0);
  if (dependents.length === 0) return;
  const byName = new Map(features.map((feature) => [feature.name, feature]));
  for (const feature of dependents) {
    feature.dependsOn = feature.dependsOn.map((other) => (byId.get(other) ?? byName.get(other))?.id ?? other);
  }

  // Depth first with a stack of its own, as a chain can be as long as the list.
  const state = new Map<Feature, 'open' | 'clear'>();
  for (const start of dependents) {
    const path = state.has(start) ? [] : [{ feature: start, next: 0 }];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const id = top.feature.dependsOn[top.next++];
      state.set(top.feature, id === undefined ? 'clear' : 'open');
      if (id === undefined) path.pop();
      const other = id === undefined ? undefined : byId.get(id);
      if (!other || state.get(other) === 'clear') continue;
      if (state.has(other)) {
        const ids = path.map(({ feature }) => feature.id);
        const cycle = [...ids.slice(ids.indexOf(other.id)), other.id].join(' -> ');
        reject([other.index], {
          cause: `dependency cycle: ${cycle}`,
          hint: 'Remove one of these dependencies.',
        });
      }
      path.push({ feature: other, next: 0 });
    }
  }
}

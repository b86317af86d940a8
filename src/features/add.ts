import { writeClaim } from '../project/claims';
import { usageError } from '../project/errors';
import { withLock } from '../project/lock';
import type { Project } from '../project/project';
import { receiptReader } from './evidence/receipt';
import { DEPENDENCY_KEYS, NAME_KEYS, STAMPS, STEP_KEYS } from './list/criteria';
import { appendEntry } from './list/edit';
import { findFeature, loadList } from './list/load';
import type { Feature, FeatureList, Fields, Verify } from './list/model';
import { verifyFault } from './list/verify-field';
import { statusFields } from './list/vocabulary';
import { FEATURES_LOCK, type ListOption } from './locate';

export interface AddOptions extends ListOption {
  name: string;
  description?: string | undefined;
  steps?: readonly string[] | undefined;
  priority?: number | string | undefined;
  dependsOn?: readonly string[] | undefined;
  /** The kinds that anyone may give an entry. `run` and `scenario` are for a person to write into the list. */
  verify?: Extract<Verify, { node: string } | { url: string }> | undefined;
}

export interface Added {
  ok: true;
  list: string;
  feature: { id: string; name: string; status: 'pending' };
}

/** The documented entry, which an empty list's first one is shaped after. */
const DOCUMENTED = { id: 'T000', name: '', description: '', status: '', screenshot: null, verifiedAt: null };

/** Appends a pending entry, shaped like those that are there. */
export function addFeature(project: Project, options: AddOptions): Added {
  const { name, verify } = options;
  if (name.trim() === '') throw usageError('a feature needs a name');
  const fault = verify && verifyFault(verify);
  if (fault) throw usageError(fault.cause, fault.hint);
  if (verify && !('node' in verify || 'url' in verify)) {
    throw usageError(
      'only a "node" or "url" check can be added this way',
      'Write other kinds into the list.',
    );
  }
  return withLock(project.root, FEATURES_LOCK, () => {
    const list = loadList(project, options);
    const receiptOf = receiptReader(project.root, list.file);
    const { text, features } = appendEntry(
      list,
      newEntry(list, options, (id) => receiptOf(id) !== undefined),
    );
    const renamed = list.features.find(({ id, index }) => features[index]?.id !== id);
    if (renamed) {
      throw usageError(
        `${renamed.id} has this name already`,
        'Entries without ids are known by name. Choose another.',
      );
    }
    writeClaim(project.root, list.file, text);
    return {
      ok: true,
      list: list.file,
      feature: { id: (features.at(-1) as Feature).id, name, status: 'pending' },
    };
  });
}

function newEntry(list: FeatureList, options: AddOptions, wasUsed: (id: string) => boolean): Fields {
  const { name, description, steps = [], priority, dependsOn = [], verify } = options;
  const model: Fields = list.features.at(-1)?.fields ?? DOCUMENTED;
  const keyInUse = (keys: string[]): string | undefined =>
    keys.find((key) => key in model || list.features.some(({ fields }) => key in fields));
  const nameKey =
    keyInUse(NAME_KEYS) ?? (description === undefined && 'description' in model ? 'description' : 'name');
  const stepsKey = keyInUse(STEP_KEYS) ?? 'steps';
  const asWritten = ({ id, fields }: Feature): unknown => fields.id ?? id;

  const fields: Fields = {
    id: nextId(list, wasUsed),
    description: description ?? ('description' in model ? '' : undefined),
    [nameKey]: name,
    [stepsKey]: steps.length > 0 || stepsKey in model ? steps : undefined,
    priority,
    [keyInUse(DEPENDENCY_KEYS) ?? 'depends_on']:
      dependsOn.length > 0 ? dependsOn.map((id) => asWritten(findFeature(list, id))) : undefined,
    ...statusFields(list, {}, 'pending'),
    ...Object.fromEntries(STAMPS.filter((key) => key in model).map((key) => [key, null])),
    notes: typeof model.notes === 'string' ? '' : undefined,
    verify,
  };
  const keys = new Set(
    [...Object.keys(model), ...Object.keys(fields)].filter((key) => Object.hasOwn(fields, key)),
  );
  return Object.fromEntries([...keys].map((key) => [key, fields[key]]));
}

/** Continues the list's numbering, past any id that a removed entry left a receipt under. None if it has no ids. */
function nextId({ features }: FeatureList, wasUsed: (id: string) => boolean): string | number | undefined {
  const ids = features.flatMap(({ fields }) => (fields.id as string | number | null) ?? []);
  if (features.length > 0 && ids.length === 0) return undefined;
  const numbered = ids.flatMap((id) => {
    const [, prefix, digits] = /^(.*?)(\d{1,15})$/s.exec(String(id)) ?? [];
    return prefix === undefined || digits === undefined ? [] : { id, prefix, digits };
  });
  const last = numbered.at(-1) ?? { id: DOCUMENTED.id, prefix: 'T', digits: '000' };
  let number = numbered.reduce(
    (max, { prefix, digits }) => (prefix === last.prefix ? Math.max(max, +digits) : max),
    0,
  );
  let id: string;
  do id = last.prefix + String(++number).padStart(last.digits.length, '0');
  while (wasUsed(id));
  return typeof last.id === 'number' ? Number(id) : id;
}

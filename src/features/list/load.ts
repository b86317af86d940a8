import { join } from 'node:path';
import { errorCode, SpxError } from '../../project/errors';
import { readExactText } from '../../project/files';
import type { Project } from '../../project/project';
import { suggest } from '../../project/suggest';
import { LIST_NAMES, type ListOption, locateList } from '../locate';
import type { Feature, FeatureList } from './model';
import { NOT_A_LIST, parseList } from './parse';

const CREATE_HINT = 'Create one with "spx feature init", or name it with --list PATH.';

export function loadList(project: Project, options: ListOption = {}): FeatureList {
  return readList(project.root, requireList(project, options));
}

/** The list's path. Having none is an error. */
export function requireList(project: Project, options: ListOption): string {
  const file = locateList(project, options);
  if (file !== undefined) return file;
  const cause = `this project has no feature list (looked for ${LIST_NAMES.join(', ')})`;
  throw new SpxError('SPX_NO_FEATURE_LIST', cause, { hint: CREATE_HINT });
}

/** For a `catch`: a file that only has one of the usual names, such as one of feature flags, is no list and no fault. */
export function unlessUnrelated({ config }: Project, error: unknown): undefined {
  if (errorCode(error) === NOT_A_LIST && config.features?.list === undefined) return undefined;
  throw error;
}

export function readList(root: string, file: string): FeatureList {
  const path = join(root, file);
  const text = readExactText(path, file);
  if (text === undefined)
    throw new SpxError('SPX_NO_FEATURE_LIST', 'does not exist', { file, hint: CREATE_HINT });
  return parseList(text, file);
}

/** The entry with this id or, failing that, the only one whose id or name matches in any letter case. */
export function findFeature(list: FeatureList, id: string): Feature {
  const wanted = id.toLowerCase();
  const exact = list.byId.get(id);
  if (exact) return exact;
  const [only, other] = list.features.filter((entry) =>
    [entry.id, entry.name].some((text) => text.toLowerCase() === wanted),
  );
  if (only && !other) return only;
  const near = suggest(id, [...list.byId.keys()]);
  throw new SpxError('SPX_NO_SUCH_FEATURE', `has no entry "${id}"`, {
    file: list.file,
    hint: `${near.endsWith('?') ? `${near} ` : ''}See the ids with "spx feature list".`,
  });
}

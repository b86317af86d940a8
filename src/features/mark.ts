import { usageError } from '../project/errors';
import type { Project } from '../project/project';
import { findFeature, loadList } from './list/load';
import type { FeatureStatus } from './list/model';
import type { ListOption } from './locate';
import { storeOutcomes } from './outcome';

export interface MarkOptions extends ListOption {
  id: string;
  status: Exclude<FeatureStatus, 'passed'>;
  /** Required for `blocked`. */
  reason?: string | undefined;
}

export interface Marked {
  ok: true;
  list: string;
  feature: { id: string; name: string; status: FeatureStatus; reason?: string | undefined };
}

/** Sets any status but `passed`, which takes evidence. It withdraws the entry's receipt of a pass. */
export function markFeature(project: Project, options: MarkOptions): Marked {
  const { status } = options;
  const reason = options.reason?.trim() || undefined;
  // Types do not bind callers in JavaScript.
  if (!['failed', 'blocked', 'pending'].includes(status)) {
    throw usageError(`an entry cannot be marked "${status}"`, 'To pass it, run "spx feature verify ID".');
  }
  if (status === 'blocked' && reason === undefined) {
    throw usageError('blocking an entry needs a reason', 'Say what stands in the way: --reason "..."');
  }
  const list = loadList(project, options);
  const feature = findFeature(list, options.id);
  storeOutcomes(project.root, list.file, [{ feature, status, reason }]);
  return { ok: true, list: list.file, feature: { id: feature.id, name: feature.name, status, reason } };
}

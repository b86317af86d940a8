import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { unlessMissing } from '../project/files';
import type { Project } from '../project/project';
import { type Mode, type Summary, summarise } from './state/model';
import { STATE_FILE } from './state/path';
import { inspectState, unusableState } from './state/read';

export interface ScenarioOverview {
  mode: Mode;
  /** Absent when the state file cannot be used. */
  suite?: string | undefined;
  summary: Summary;
  /** The ids of the tests that failed. */
  failed: string[];
  /** The suite was written to or removed after the last result. */
  isSuiteNewer?: boolean | undefined;
  /** Why the state file cannot be used, and the way out. */
  problem?: string | undefined;
}

/** The last run at a glance, or `undefined` if there is none. It parses no suite. */
export function scenarioOverview({ root }: Pick<Project, 'root'>): ScenarioOverview | undefined {
  const stored = inspectState(root);
  if (stored.kind === 'none') return undefined;
  if (stored.kind !== 'run') {
    const { message, details } = unusableState(stored.kind);
    return { mode: 'idle', summary: summarise([]), failed: [], problem: `${message}. ${details.hint}` };
  }
  const { mode, test_file: suite, summary, tests } = stored.state;
  const writtenAt = (file: string): number =>
    unlessMissing(() => statSync(resolve(root, file)).mtimeMs) ?? Infinity;
  return {
    mode,
    suite,
    summary,
    isSuiteNewer: writtenAt(suite) > writtenAt(STATE_FILE) || undefined,
    failed: tests.filter(({ status }) => status === 'failed').map(({ id }) => id),
  };
}

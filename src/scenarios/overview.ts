import type { Project } from '../project/project';
import { type Mode, type Summary, summarise } from './state/model';
import { inspectState, unusableState } from './state/read';

export interface ScenarioOverview {
  mode: Mode;
  /** Absent when the state file cannot be used. */
  suite?: string | undefined;
  summary: Summary;
  /** The ids of the tests that failed. */
  failed: string[];
  /** Why the state file cannot be used, and the way out. */
  problem?: string | undefined;
}

/** The last run at a glance, or `undefined` if there is none. It reads the state file and nothing else. */
export function scenarioOverview({ root }: Pick<Project, 'root'>): ScenarioOverview | undefined {
  const stored = inspectState(root);
  if (stored.kind === 'none') return undefined;
  if (stored.kind !== 'run') {
    const { message, details } = unusableState(stored.kind);
    return { mode: 'idle', summary: summarise([]), failed: [], problem: `${message}. ${details.hint}` };
  }
  const { mode, test_file: suite, summary, tests } = stored.state;
  return {
    mode,
    suite,
    summary,
    failed: tests.filter(({ status }) => status === 'failed').map(({ id }) => id),
  };
}

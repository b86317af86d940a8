/** A report as data. `spx report --format json` prints exactly this. */
import type { FeatureListing, FeatureRow } from '../features/query';
import type { EvidenceState } from '../inputs/evidence';
import type { TestResult } from '../runners/result';
import type { ReportedTest } from '../scenarios/results';
import type { Mode } from '../scenarios/state/model';
import type { Stray } from '../tree/discover';
import type { MergedResult } from '../tree/merge-shards';
import type { NodeResult } from '../tree/result';
import type { Kind, Tally } from './claim';

/** What earlier runs still say about a recorded test file. */
export interface RecordedFile {
  file: string;
  evidence: EvidenceState;
  reason?: string | undefined;
  /** As recorded. */
  cases?: number | undefined;
  /** When it last ran here. */
  ranAt?: string | undefined;
}

export interface ReportedFeature extends FeatureRow {
  /** Its description, then its steps. */
  criteria: string[];
}

export interface ReportedFeatures extends Pick<FeatureListing, 'list' | 'summary'> {
  features: ReportedFeature[];
}

export interface ReportedScenario extends ReportedTest {
  /** For a pass: what has changed since. */
  outdated?: string | undefined;
  /** It is in the suite, and was no part of the last run. */
  outsideRun?: boolean | undefined;
}

export interface ReportedScenarios {
  suite: string;
  /** Absent if the suite has not been run here. */
  mode?: Mode | undefined;
  tests: ReportedScenario[];
  /** Why the state of the run cannot be read. */
  problem?: string | undefined;
}

export interface Facts {
  nodes: NodeResult[];
  strays: Stray[];
  /** From shards: the files that ran. */
  tests?: TestResult[] | undefined;
  merged?: MergedResult['merged'] | undefined;
  /** Where nothing ran: the recorded files. */
  files?: RecordedFile[] | undefined;
  features?: ReportedFeatures | undefined;
  scenarios?: ReportedScenarios | undefined;
}

export interface Report extends Facts {
  /** No claim fails. That is less than all being proven, which `summary` tells. */
  ok: boolean;
  project: string;
  commit: string | null;
  generatedAt: string;
  summary: Tally & Record<Kind, Tally>;
}

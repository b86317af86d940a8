import type { Config } from '../project/config/schema';
import type { Command, ProcessResult } from '../project/process';
import type { Job, ReportEvent } from './protocol';
import type { Step } from './script-steps';
import type { ScriptCommand } from './test-script';

export type RunnerRule = NonNullable<Config['runners']>[number];
export type RunnerName = NonNullable<RunnerRule['use']>;

/** Test files that one start of one runner can take. */
export interface Batch {
  runner: RunnerName;
  /** Absolute. */
  cwd: string;
  /** Relative to the project root. */
  files: string[];
  rule: RunnerRule | undefined;
  /** How the `test` script of the package in `cwd` starts this runner. */
  script?: ScriptCommand | undefined;
  /** What must run first, in order. */
  builds?: Step[];
}

export interface Launch {
  command: Command;
  env?: NodeJS.ProcessEnv;
  /** For a runner that cannot report as it goes: its whole report, once it has ended. */
  readReport?(ended: ProcessResult): ReportEvent[];
}

export interface Runner {
  /** How its inputs are observed: by the Node preload, by the runner's own driver, or not at all. */
  recorder: 'preload' | 'driver' | 'none';
  /** Throws if it is not installed. Called for every batch before any of them starts. */
  prepare(batch: Batch, root: string): (job: Job) => Launch;
  /** Each file of the batch needs a start of its own. */
  runsFilesApart?(batch: Batch): boolean;
}

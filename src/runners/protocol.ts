/** How spx and the code that it places inside a runner talk: a job file in, a report of JSON lines out. */
import { readFileSync } from 'node:fs';
import { append } from '../inputs/recorder/append';
import type { Failure } from './result';

export const JOB_FILE = 'job.json';
export const REPORT_FILE = 'report.jsonl';

export interface Job {
  /** The run's scratch folder. */
  folder: string;
  cwd: string;
  /** Absolute paths, in the order in which they should run. */
  files: string[];
  /** Reports the files that the runner's own config takes for tests, and runs none. */
  listOnly: boolean;
  /** The order matters more than the runner's own way of balancing its workers. */
  keepOrder: boolean;
  jobs?: number | undefined;
  args: string[];
}

export interface FileReport {
  type: 'result';
  file: string;
  passed: number;
  skipped: number;
  failures: Failure[];
  /** Why the file did not run to its end, if it did not. */
  cutShort?: string | undefined;
  durationMs?: number | undefined;
}

export type ReportEvent =
  | { type: 'listed'; file: string }
  | { type: 'start'; file: string }
  | FileReport
  /** An error outside any case. Without a file, it taints the whole run. */
  | { type: 'fault'; file?: string | undefined; failure: Failure }
  /** The runner got to its end. A report without this is not complete. */
  | { type: 'end' };

const { stringify } = JSON;

export function readJob(folder: string): Job {
  return JSON.parse(readFileSync(`${folder}/${JOB_FILE}`, 'utf8')) as Job;
}

export function report(folder: string, event: ReportEvent): void {
  append(`${folder}/${REPORT_FILE}`, `${stringify(event)}\n`);
}

/** Gets a result for each test file: a pass that still holds where reuse is allowed, otherwise a real run. */
import type { Judge } from '../inputs/evidence';
import type { ObservedRun } from '../inputs/observed-run';
import { remember } from '../project/collections';
import { globMatcher } from '../project/glob';
import type { Project } from '../project/project';
import { filesToRunTogether } from '../runners/pytest/company';
import { ALL_SKIPPED, type RunOptions, type TestResult } from '../runners/result';
import { judgeOf } from './evidence';
import type { Tree } from './load';
import type { TargetOptions } from './targets';

export interface TreeRunOptions extends TargetOptions, RunOptions {
  /** Reuses each pass whose inputs are all unchanged. */
  changed?: boolean | undefined;
}

export interface RunPlan {
  files: string[];
  mayReuse(file: string): boolean;
  /** Observes which functions each file executes, which costs a little time. */
  functions: boolean;
}

export interface Run {
  /** In the order of the files. Those that `bail` left unrun are missing. */
  results: Map<string, TestResult>;
  /** Knows what this run showed. */
  judge: Judge;
}

export async function runFiles(
  project: Project,
  tree: Tree,
  plan: RunPlan,
  options: RunOptions,
): Promise<Run> {
  const dueByJudge = new Map<Judge, string[]>();
  const dueFor = (given: Judge): string[] => remember(dueByJudge, given, () => dueFiles(plan, given));
  const known = await judgeOf(project, tree);
  let run: ObservedRun = { results: [], before: known, judge: known };
  if (dueFor(known).length > 0) {
    const { buildAndRun } = await import('../inputs/observed-run');
    run = await buildAndRun(project, known, dueFor, { ...options, functions: plan.functions });
  }

  const { before, judge } = run;
  const found = new Map(run.results.map((result) => [result.file, result]));
  const due = new Set(dueFor(before));
  for (const file of plan.files) {
    const pass = due.has(file) ? undefined : before.reusablePass(file);
    if (pass)
      found.set(file, { file, outcome: 'passed', reused: true, cases: pass.cases, skipped: pass.skipped });
  }

  const maySkip = await globMatcher(project.config.tests?.allow_skips);
  const results = new Map<string, TestResult>();
  for (const file of plan.files) {
    const result = found.get(file);
    if (result) results.set(file, maySkip(file) ? allowSkips(result) : result);
  }
  return { results, judge };
}

function dueFiles(plan: RunPlan, judge: Judge): string[] {
  const together = filesToRunTogether(judge, plan.files);
  return plan.files.filter((file) => !plan.mayReuse(file) || together.has(file) || !judge.reusablePass(file));
}

function allowSkips(result: TestResult): TestResult {
  return { ...result, maySkip: true, ...(result.reason === ALL_SKIPPED && { excused: true }) };
}

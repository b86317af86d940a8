import type { EvidenceState } from '../inputs/evidence';
import { describeInput } from '../inputs/input';
import type { Project } from '../project/project';
import { timestamp } from '../project/time';
import { judgeOf, ownEvidence } from './evidence';
import { loadTree } from './load';
import { describeNodes, type NodeResult } from './result';
import type { TargetOptions } from './targets';
import { targetedFiles } from './test';

export interface TestExplanation {
  file: string;
  evidence: EvidenceState;
  /** Whether `--changed` would run it. */
  runs: boolean;
  /** Why it would run. */
  reasons: string[];
  /** When it last ran here. */
  lastRun?: string;
  /** All that it depended on then, where asked for. */
  inputs?: string[];
}

export interface WhyOptions extends TargetOptions {
  /** Lists each test's inputs too. */
  inputs?: boolean | undefined;
}

export interface WhyResult {
  ok: true;
  nodes: NodeResult[];
  tests: TestExplanation[];
}

const REASONS_SHOWN = 10;

/** Explains the targets' states, and why each of their tests would or would not run. Runs nothing. */
export async function why(project: Project, options: WhyOptions): Promise<WhyResult> {
  const tree = await loadTree(project, options);
  const judge = await judgeOf(project, tree);
  const tests = targetedFiles(tree, true).map((file): TestExplanation => {
    const { state, reason } = judge.evidence(file);
    const changes = state === 'outdated' ? judge.changes(file, REASONS_SHOWN) : [];
    const last = judge.lastRun(file);
    return {
      file,
      evidence: state,
      runs: state !== 'fresh',
      reasons: changes.length > 0 ? changes : reason === undefined ? [] : [reason],
      ...(last && { lastRun: timestamp(new Date(last.at)) }),
      ...(last && options.inputs && { inputs: last.groups.flat().map(describeInput).sort() }),
    };
  });
  return { ok: true, nodes: describeNodes(tree, (node) => ownEvidence(judge, node)), tests };
}

import { basename } from 'node:path';
import { locateList } from '../features/locate';
import { tryGit } from '../project/git';
import type { Project } from '../project/project';
import { timestamp } from '../project/time';
import { judgeOf, ownEvidence } from '../tree/evidence';
import { loadTreeIfAny } from '../tree/load';
import type { MergedResult } from '../tree/merge-shards';
import { describeNodes } from '../tree/result';
import { testPath } from '../tree/states';
import { tally } from './claim';
import type { Facts, RecordedFile, Report, ReportedFeatures } from './model';
import { claimsOf } from './verdicts';

/** All three kinds of claim as they stand now. Runs nothing. */
export async function projectReport(project: Project): Promise<Report> {
  const facts = {
    ...(await treeFacts(project)),
    features: await featureFacts(project),
    scenarios: await (await import('./scenario-facts')).scenarioFacts(project),
  };
  const commit = tryGit(project.root, ['rev-parse', '--verify', 'HEAD'])?.trim() ?? null;
  return reportOf(facts, basename(project.root), commit);
}

/** What the shards found, and nothing of the folder in which they are merged. */
export function mergedReport({ ok, ...facts }: MergedResult, projectName: string): Report {
  const report = reportOf(facts, projectName, facts.merged.commit);
  return { ...report, ok: ok && report.ok };
}

function reportOf(facts: Facts, project: string, commit: string | null): Report {
  const { tests, features, scenarios } = claimsOf(facts);
  const all = [...tests, ...features, ...scenarios];
  return {
    ok: !all.some(({ fails }) => fails),
    project,
    commit,
    generatedAt: timestamp(),
    summary: { ...tally(all), tests: tally(tests), features: tally(features), scenarios: tally(scenarios) },
    ...facts,
  };
}

async function treeFacts(project: Project): Promise<Facts> {
  const tree = await loadTreeIfAny(project, {});
  if (!tree) return { nodes: [], strays: [], files: [] };
  const judge = await judgeOf(project, tree);
  const files = tree.nodes.flatMap((node) =>
    (node.record?.tests ?? []).flatMap((test): RecordedFile[] => {
      const file = testPath(node, test);
      if (!node.tests.has(file)) return [];
      const { state, reason } = judge.evidence(file);
      const run = judge.reusablePass(file) ?? judge.lastRun(file);
      return [
        { file, evidence: state, reason, cases: test.cases, ranAt: run && timestamp(new Date(run.at)) },
      ];
    }),
  );
  return { nodes: describeNodes(tree, (node) => ownEvidence(judge, node)), strays: tree.strays, files };
}

async function featureFacts(project: Project): Promise<ReportedFeatures | undefined> {
  if (locateList(project) === undefined) return undefined;
  return (await import('./feature-facts')).featureFacts(project);
}

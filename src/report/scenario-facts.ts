/** The last run of the scenarios, and whether its passes still speak for the code. */
import { unlessRefusal } from '../guard/rules/attempt';
import { errorCode } from '../project/errors';
import type { Project } from '../project/project';
import { scenarioOverview } from '../scenarios/overview';
import { type ReportedTest, scenarioReport } from '../scenarios/results';
import { STATE_FILE } from '../scenarios/state/path';
import { findSuite } from '../scenarios/suite/find';
import { loadSuite } from '../scenarios/suite/load';
import type { Scenario } from '../scenarios/suite/model';
import { changedAt, lastChange } from './last-change';
import type { ReportedScenario, ReportedScenarios } from './model';

/** A run's times are cut to the second. */
const TIME_GRAIN_MS = 1000;

export async function scenarioFacts(project: Project): Promise<ReportedScenarios | undefined> {
  const overview = scenarioOverview(project);
  if (!overview) return suiteNeverRun(project);
  const { suite = STATE_FILE, problem } = overview;
  if (problem !== undefined) return { suite, tests: [], problem };

  const { mode, tests: ran, started_at, suite_changed } = await scenarioReport(project);
  const tests = [...ran, ...(await leftOut(project, suite, ran))];
  if (!tests.some(({ status }) => status === 'passed')) return { suite, mode, tests };
  const newest = await lastChange(project, started_at);
  const storedAt = changedAt(project.root, STATE_FILE);
  const changeAfter = ({ completed_at }: ReportedTest): string | undefined => {
    if (suite_changed) return `${suite} changed after the run began`;
    const passedAt = Date.parse(completed_at ?? '');
    if (Number.isNaN(passedAt)) return 'the run does not say when it passed';
    const isLater = newest.at > Math.min(passedAt + TIME_GRAIN_MS, storedAt);
    return isLater ? `${newest.file} changed after it passed` : undefined;
  };
  const judged = (test: ReportedTest): ReportedScenario =>
    test.status === 'passed' ? { ...test, outdated: changeAfter(test) } : test;
  return { suite, mode, tests: tests.map(judged) };
}

/** The tests that a filter kept out of the run, or that were added since. Without them a part would pass for the whole. */
async function leftOut({ root }: Project, file: string, ran: ReportedTest[]): Promise<ReportedScenario[]> {
  const ids = new Set(ran.map(({ id }) => id));
  const suite = await loadSuite(root, file).catch(unlessRefusal);
  return (suite?.tests ?? []).filter(({ id }) => !ids.has(id)).map(notRun);
}

function notRun({ id, description, category }: Scenario): ReportedScenario {
  return { id, description, category, status: 'pending', outsideRun: true };
}

/** The state of a run is not committed, so this is what a fresh clone has. */
async function suiteNeverRun(project: Project): Promise<ReportedScenarios | undefined> {
  try {
    const { file, tests } = await loadSuite(project.root, findSuite(project, {}));
    return {
      suite: file,
      tests: tests.map(notRun),
    };
  } catch (error) {
    if (errorCode(error) === 'SPX_NO_SUITE' && !project.config.scenarios?.suite) return undefined;
    throw error;
  }
}

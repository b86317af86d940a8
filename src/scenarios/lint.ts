import type { Project } from '../project/project';
import { judge } from './judge/judge';
import { compileRegex } from './judge/regex';
import { createVariables, fillPattern, promptFor } from './judge/variables';
import { serversOf } from './perform/performer';
import { findSuite, type SuiteChoice } from './suite/find';
import { readSuiteSource } from './suite/load';
import { type Expectation, type Scenario, type Suite, testsById, textExpectations } from './suite/model';
import { parseSuite } from './suite/parse';

export interface LintFinding {
  id: string;
  line: number;
  /** `error`: the test cannot fail, or cannot pass. `warning`: it may not do what was meant. */
  severity: 'error' | 'warning';
  rule:
    | 'no-expectations'
    | 'met-by-echo'
    | 'cannot-pass'
    | 'cut-by-comment'
    | 'saves-nothing'
    | 'saves-which'
    | 'undeclared-prerequisite';
  message: string;
}

export interface LintResult {
  /** No finding is an error. */
  ok: boolean;
  file: string;
  tests: number;
  findings: LintFinding[];
}

/** Stand-ins for variables start here, so that no expectation can match one by chance. */
const PRIVATE_USE = 0xe000;

type Fault = Pick<LintFinding, 'severity' | 'rule' | 'message'>;

/** Finds tests that prove nothing. It performs none of them. */
export async function lintScenarios(project: Project, options: SuiteChoice = {}): Promise<LintResult> {
  const file = findSuite(project, options);
  const source = readSuiteSource(project.root, file);
  const { suite, lineOf } = parseSuite(source, file);
  const cutLines = new Set([...source.matchAll(/^[ -]*(\w+: [^#\n]*) #\S/gm)].map(([, kept]) => kept));
  await serversOf(project, suite, suite.tests);
  const findings = suite.tests
    .flatMap((test) => {
      const faults = [
        cannotFail(test),
        cannotPass(test),
        cutByComment(test, cutLines),
        unclearCapture(test),
        undeclaredPrerequisite(test, suite),
      ];
      return faults.flatMap((fault) => (fault ? { id: test.id, line: lineOf(test.index), ...fault } : []));
    })
    .sort((a, b) => a.line - b.line);
  return {
    ok: findings.every(({ severity }) => severity !== 'error'),
    file,
    tests: suite.tests.length,
    findings,
  };
}

function cannotFail(test: Scenario): Fault | undefined {
  if (test.expect.length === 0) {
    // A command or a tool call still has to succeed.
    return test.task.kind === 'action'
      ? { severity: 'error', rule: 'no-expectations', message: 'has no expectations, so any reply passes' }
      : {
          severity: 'warning',
          rule: 'no-expectations',
          message: 'has no expectations, so only an error fails it',
        };
  }
  const isEmpty = (check: Expectation): boolean =>
    (check.kind === 'contains' || check.kind === 'regex') && check.text === '';
  if (test.expect.some(isEmpty))
    return {
      severity: 'error',
      rule: 'no-expectations',
      message: 'expects an empty text, which any response has',
    };
  if (test.task.kind !== 'action') return undefined;
  const variables = createVariables(
    Object.fromEntries(test.uses.map((name, i) => [name, String.fromCodePoint(PRIVATE_USE + i)])),
  );
  if (judge(test, { text: promptFor(test, variables) }, variables).failures.length > 0) return undefined;
  return {
    severity: 'error',
    rule: 'met-by-echo',
    message: "passes if the reply just repeats the action's own text",
  };
}

function cannotPass({ task, expect }: Scenario): Fault | undefined {
  const kinds = new Set(expect.map(({ kind }) => kind));
  const fault = (message: string): Fault => ({ severity: 'error', rule: 'cannot-pass', message });
  if (task.kind === 'action' && kinds.has('exit_code'))
    return fault("expects an exit code, which an agent's reply lacks");
  if (task.kind === 'run' && (kinds.has('tool_called') || kinds.has('tool_output'))) {
    return fault('expects tool calls, which a command does not make');
  }
  const texts = (kind: string): string[] =>
    expect.flatMap((one) => (one.kind === kind && 'text' in one ? one.text : []));
  const both = texts('not_contains').find((text) =>
    ['', ...texts('contains')].some((wanted) => wanted.includes(text)),
  );
  return both === undefined ? undefined : fault(`both needs and forbids "${both}"`);
}

/** YAML reads `contains: color #fff` as `color`, which more responses have. */
function cutByComment(test: Scenario, cutLines: ReadonlySet<string | undefined>): Fault | undefined {
  const cut = textExpectations(test).find(
    (check) => 'text' in check && cutLines.has(`${check.kind}: ${check.text}`),
  );
  if (!cut || !('text' in cut)) return undefined;
  const message = `expects only "${cut.text}", since # starts a comment: put the whole text in quotes`;
  return { severity: 'warning', rule: 'cut-by-comment', message };
}

function unclearCapture(test: Scenario): Fault | undefined {
  if (test.saveAs === undefined) return undefined;
  const checks = textExpectations(test);
  const capturing = checks
    .map((check) => (check.kind === 'regex' ? compileRegex(fillPattern(check.text, () => '1')).groups : []))
    .filter((groups) => groups.length > 0);
  if (capturing.length === 0 && !checks.some(({ kind }) => kind === 'json')) {
    const message = `saves nothing as ${test.saveAs}: it needs a regex with a (group), or a json path`;
    return { severity: 'warning', rule: 'saves-nothing', message };
  }
  if (capturing.length < 2 || capturing.flat().includes(test.saveAs)) return undefined;
  const message = `has several regexes with groups, and saves the first. Mark the one to save: (?P<${test.saveAs}>...)`;
  return { severity: 'warning', rule: 'saves-which', message };
}

/** Whether a test depends, directly or not, on one that saves this name. */
function followsSaver(test: Scenario, name: string, suite: Suite): boolean {
  const prerequisites = new Set(test.dependsOn);
  for (const id of prerequisites) {
    const { saveAs, dependsOn = [] } = testsById(suite).get(id) ?? {};
    if (saveAs === name) return true;
    for (const further of dependsOn) prerequisites.add(further);
  }
  return false;
}

function undeclaredPrerequisite(test: Scenario, suite: Suite): Fault | undefined {
  const name = test.uses.find((used) => !followsSaver(test, used, suite));
  if (name === undefined) return undefined;
  const saver = suite.tests.find((other) => other !== test && other.saveAs === name);
  const message = `uses \${${name}} without depending on the test that saves it. Add depends_on: ${saver?.id}`;
  return { severity: 'warning', rule: 'undeclared-prerequisite', message };
}

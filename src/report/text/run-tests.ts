/** A scenario run inside a conversation: what the agent is asked, and what the person reads. */
import type { RunTurn } from '../../guard/turn/run';
import type { Project } from '../../project/project';
import type { Progress } from '../../scenarios/progress';
import { scenarioReport, scenarioStatus, scenarioVariables } from '../../scenarios/results';
import { block, type Line } from '../lines';
import { scenariosDocument } from '../scenarios';
import { progressLine, resultLines, resumeOffer, variableLines } from './scenarios';

const FAILURES_SHOWN = 10;

/** The message that gives the agent its test, if this turn has one. The action goes out exactly as written. */
export function testPrompt(turn: RunTurn): string | undefined {
  if (turn.kind === 'restate')
    return `spx: reply with the outcome of test ${turn.id} again, in full. That reply is judged.`;
  if (turn.kind !== 'step' || !turn.test) return undefined;
  const { test, progress, needsTool } = turn;
  return [
    `spx test ${progress.current_index + 1}/${progress.summary.total}: ${test.id}`,
    test.action,
    [
      'Do this now, and nothing else. Put the whole outcome in your final reply, which spx judges.',
      ...(needsTool ? ['First run the shell command "true": the run cannot go on without a tool call.'] : []),
    ].join(' '),
  ].join('\n\n');
}

export async function runTurnLines(project: Project, turn: RunTurn): Promise<Line[]> {
  switch (turn.kind) {
    case 'step': {
      const results = [...turn.notes, ...turn.results.flatMap(resultLines)];
      const caveat = turn.mayNotArrive ? ["If the host ends the turn here, type 'resume' to go on."] : [];
      if (turn.test) return [...results, currentLine(turn.progress), ...caveat];
      return turn.progress.mode === 'completed'
        ? [...results, ...(await statusLines(project, false))]
        : [...results, ...closing(turn.progress)];
    }
    case 'stalled':
      return [
        ...turn.results.flatMap(resultLines),
        progressLine(turn.progress),
        "The host takes no more tests in this turn. Type 'resume' to go on.",
      ];
    case 'offer':
      return resumeOffer(turn.progress);
    case 'aborted':
      return closing(turn.progress);
    case 'cleared':
      return ['The test run is cleared. Type /run-tests to start another.'];
    case 'restate':
      return [];
    case 'refused':
      return block([`spx: ${turn.error.message}`, turn.error.details.hint ?? ''].join('\n'), '');
    case 'show':
      if (turn.what === 'status') return statusLines(project, true);
      if (turn.what === 'vars') return variableLines(scenarioVariables(project).variables);
      return block(scenariosDocument(await scenarioReport(project), 'md'), '');
  }
}

async function statusLines(project: Project, withReasons: boolean): Promise<Line[]> {
  const status = await scenarioStatus(project);
  const failed = status.failed.slice(0, FAILURES_SHOWN);
  const named = failed.length > 0 ? [`Failed: ${failed.map(({ id }) => id).join(', ')}`] : [];
  return [...(withReasons ? failed.flatMap(resultLines) : named), ...closing(status)];
}

function currentLine({ current, current_index, summary }: Progress): Line {
  return `Test ${current_index + 1}/${summary.total}: ${current?.id}`;
}

function closing(progress: Progress): Line[] {
  const { mode, current, current_index } = progress;
  const words = {
    running: `Type 'next' for test ${current_index + 1} (${current?.id}), or skip, status, vars, report or abort.`,
    paused: "Type 'resume' to go on.",
    completed: "Type 'report' for the details.",
    idle: "Type 'report' for the results, or /run-tests to start again.",
  };
  return [progressLine(progress), words[mode]];
}

import { type Command, type ProcessResult, runProcess, shellCommand } from '../../project/process';
import { clip } from '../judge/excerpt';
import { tryJson } from '../judge/json';
import type { Observation } from '../judge/judge';
import type { Conversation } from '../state/model';
import { UNDER_TEST } from './agents';
import { abnormalEnd, type Attempt } from './attempt';
import { type Agent, noAgent } from './choose-agent';
import { claude } from './clients/claude';
import { UNFINISHED } from './clients/client';
import { codex } from './clients/codex';
import { gemini } from './clients/gemini';

const CLIENTS = { claude, codex, gemini };
const COMMAND_NOT_FOUND = 127;
/** Faults of the client's own set-up. They say nothing about a test, and every later test would meet them too. */
const CANNOT_WORK =
  /not logged in|\/login|log in again|api[ _-]?key|unauthori[sz]ed|authenticat|auth method|missing environment variable|\b401\b|trusted (directory|folder)|unknown (option|argument)|unexpected argument/i;

export interface Answer extends Observation {
  conversation?: Conversation | undefined;
}

export async function ask(
  agent: Agent,
  prompt: string,
  previous: Conversation | undefined,
  attempt: Attempt,
): Promise<Answer> {
  const run = (command: Command): Promise<ProcessResult> => {
    const { root: cwd, timeoutMs, signal } = attempt;
    return runProcess(command, {
      cwd,
      env: { ...process.env, [UNDER_TEST]: '1' },
      input: prompt,
      timeoutMs,
      signal,
    });
  };
  if ('command' in agent) return commandAnswer(await run(shellCommand(agent.command)), attempt);

  const { name, args } = agent;
  const resumed = previous?.agent === name ? previous.id : undefined;
  const result = await run([name, ...CLIENTS[name].args(resumed, args)]);
  const turn = CLIENTS[name].read(result.stdout.split('\n').map(tryJson));
  const abnormal = abnormalEnd(name, result, attempt);
  // The client no longer has that conversation. It did nothing yet, so the prompt can be sent again.
  if (resumed && !turn.conversation && !abnormal) return ask(agent, prompt, undefined, attempt);

  const reported =
    turn.error === UNFINISHED || (!turn.error && result.exitCode !== 0) ? exitReason(result) : turn.error;
  const isExplained = !abnormal || turn.error !== UNFINISHED;
  if (isExplained && reported && turn.toolCalls.length === 0 && CANNOT_WORK.test(reported)) {
    throw noAgent(
      `${name} cannot answer: ${reported}`,
      `Log in to ${name} or fix its set-up, then go on: spx scenario run-all`,
    );
  }
  const refused = [...new Set(turn.refused)].join(', ');
  return {
    text: turn.reply === reported ? '' : turn.reply,
    toolCalls: turn.toolCalls,
    error: abnormal ?? (reported && `${name} failed: ${reported}`),
    remark:
      refused && `${name} refused to run ${refused}. Allow it in the client's settings, or with --agent-arg`,
    conversation: turn.conversation ? { agent: name, id: turn.conversation } : previous,
  };
}

function exitReason({ exitCode, stderr }: ProcessResult): string {
  const said = clip(stderr.trim().replace(/\s*\n\s*/g, ' '), 600);
  return `${exitCode === 0 ? UNFINISHED : `exit code ${exitCode}`}${said && `: ${said}`}`;
}

function commandAnswer(result: ProcessResult, attempt: Attempt): Answer {
  if (result.exitCode === COMMAND_NOT_FOUND) {
    throw noAgent(
      `the agent command was not found: ${result.stderr.trim()}`,
      'Fix the command, then go on: spx scenario run-all',
    );
  }
  const failure = result.exitCode === 0 ? undefined : `the agent command failed: ${exitReason(result)}`;
  return {
    text: result.stdout,
    exitCode: 0,
    error: abnormalEnd('the agent command', result, attempt) ?? failure,
  };
}

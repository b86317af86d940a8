/** The events around a turn: the start of a conversation, a prompt, and the agent's stopping. */
import type { Review } from '../guard/after/review';
import { loadBaseline } from '../guard/after/baseline';
import { look } from '../guard/look';
import {
  type Channel,
  type Conversation,
  endTurn,
  loadConversation,
  newConversation,
  saveConversation,
  tidy,
} from '../guard/turn/conversation';
import { judgeTurn, rearm } from '../guard/turn/gate';
import { Run, type RunTurn } from '../guard/turn/run';
import { standingOf, troubleMarks } from '../guard/turn/standing';
import type { Site } from '../guard/watch';
import { SpxError } from '../project/errors';
import { sha256 } from '../project/hash';
import type { Project } from '../project/project';
import type { Line } from '../report/lines';
import { briefingLines } from '../report/text/briefing';
import {
  doubtLines,
  doubtNotice,
  gateLines,
  putBackLines,
  putBackNotice,
  releaseNotice,
} from '../report/text/guard';
import { runTurnLines, testPrompt } from '../report/text/run-tests';
import { UNDER_TEST } from '../scenarios/perform/agents';
import type { Decision, HookEvent } from './event';
import { advice, message } from './messages';

type TurnEvent = Exclude<HookEvent, { tool: unknown }>;

interface Turn {
  site: Site;
  project: Project;
  conversation: Conversation;
  channel: Channel;
  run: Run;
}

/** Enough of a text to know it again. */
const SENT_LENGTH = 80;

export async function decideTurn(
  site: Site,
  channel: Channel,
  event: TurnEvent,
): Promise<Decision | undefined> {
  const { conversation: id } = event;
  const known = loadConversation(site, id);
  const isEcho = event.type === 'prompt' && known?.sent !== undefined && event.prompt.startsWith(known.sent);
  if (isEcho) return undefined;
  if (event.type === 'wake') {
    if (known) new Run(site, { root: site.root, config: {} }, known, channel).onWake();
    return undefined;
  }

  const occasion =
    event.type === 'stop' ? { reports: true, endsTurnFrom: known?.turnFrom ?? 0 } : { followsPause: true };
  const review = await look(site, { conversation: id, ...occasion }, true);
  // An agent that `spx scenario run-all` drives is guarded, but must hear nothing except its tests.
  if (!site.watch || process.env[UNDER_TEST]) return undefined;

  const project = { root: site.root, config: review?.config ?? loadBaseline(site)?.config ?? {} };
  const isBeginning = event.type === 'start' || (!known && event.type === 'prompt');
  const standing = isBeginning ? await standingOf(project) : undefined;
  const conversation = known ?? newConversation(id, standing && troubleMarks(standing.nodes));
  const turn = { site, project, conversation, channel, run: new Run(site, project, conversation, channel) };
  let decision: Decision;
  if (event.type === 'start') {
    tidy(site);
    decision = { context: standing && advice(briefingLines(standing)) };
  } else {
    decision = await (event.type === 'prompt'
      ? onPrompt(turn, event.prompt, event.cwd)
      : onStop(turn, event.reply, review));
    conversation.turnFrom = Date.now();
    conversation.sent = decision.block?.slice(0, SENT_LENGTH);
    if (decision.block === undefined) endTurn(site, id, event.type === 'prompt');
  }
  saveConversation(site, conversation);
  return Object.values(decision).some((text) => text !== undefined) ? decision : undefined;
}

async function onPrompt(
  { project, conversation, channel, run }: Turn,
  prompt: string,
  cwd: string,
): Promise<Decision> {
  rearm(conversation);
  conversation.heard = undefined;
  const step = await run.onPrompt(prompt, cwd).catch(asRefusal);
  if (!step) return {};
  const told = message(await runTurnLines(project, step));
  // A project with no suite may have a /run-tests of its own.
  if (step.kind === 'refused' && step.error.code === 'SPX_NO_SUITE' && !step.error.details.file)
    return { context: told };
  const test = testPrompt(step);
  if (test === undefined) return { answer: told };
  if (channel.carries(test)) return { context: test, notice: told };
  run.defer();
  return {
    context: 'spx: a test follows in the next message. Reply with just the word: ready',
    notice: told,
  };
}

async function onStop(turn: Turn, reply: string, review: Review | undefined): Promise<Decision> {
  const { site, project, conversation, run } = turn;
  const { putBack = [], doubts = [] } = review ?? {};
  const step = await run.onStop(newReply(turn, reply)).catch(asRefusal);
  const test = step && testPrompt(step);
  const notices: Line[] = [
    ...(step ? await runTurnLines(project, step) : []),
    ...putBackNotice(putBack),
    ...doubtNotice(doubts),
  ];
  const findings = [...putBackLines(putBack), ...doubtLines(doubts)];
  if (test !== undefined)
    return { block: [message(findings) ?? [], test].flat().join('\n\n'), notice: message(notices) };

  // A stalled run has used up the host's patience, so one more return would be lost too.
  if (step?.kind === 'stalled') return { notice: message(notices) };
  const { ruling, problems } = await judgeTurn(site, project, conversation, findings.length > 0);
  if (ruling === 'release') notices.push(...releaseNotice(problems));
  return {
    block: ruling === 'return' ? advice([...findings, ...gateLines(problems)]) : undefined,
    notice: message(notices),
  };
}

/** The reply to the last message alone. `undefined` if the host never gave that message to the model. */
function newReply({ conversation, channel }: Turn, reply: string): string | undefined {
  if (!channel.accumulates) return reply;
  const { heard } = conversation;
  conversation.heard = { length: reply.length, digest: sha256(reply) };
  if (!heard?.length || sha256(reply.slice(0, heard.length)) !== heard.digest) return reply;
  return reply.length === heard.length ? undefined : reply.slice(heard.length).replace(/^\n/, '');
}

/** A bad suite or a paused run is for the person to hear of. It is no failure of the guard. */
function asRefusal(error: unknown): RunTurn {
  if (error instanceof SpxError) return { kind: 'refused', error };
  throw error;
}

/** What the guard remembers of one conversation. Only that conversation's hooks write it, one at a time. */
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../../project/files';
import { CALLS, conversationFile, CONVERSATIONS, forgetCall, openCalls, saveCall } from '../calls';
import { readOwn, type Site } from '../watch';
import { type Hold, NO_HOLD } from './hold';
import type { RunRequest } from './run-prompt';

/** How a host carries text between hooks and the model. */
export interface Channel {
  /** Whether a prompt's context reaches the model unaltered. */
  carries(context: string): boolean;
  /** How often in a row an agent that uses no tool can be sent back. */
  continuations: number;
  /** Each reply repeats all earlier ones since the person's prompt. */
  accumulates: boolean;
}

export interface Conversation {
  id: string;
  startedAt: number;
  /** When the agent last stopped, or the person last spoke. */
  turnFrom: number;
  /** The claims that did not hold when it began, which are not its doing. */
  inherited: string[];
  hold: Hold;
  /** The end of the last call before the gate last let it stop. */
  settledUpTo?: number | undefined;
  /** The start of the last text that sent the agent back, which Gemini CLI repeats as a prompt. */
  sent?: string | undefined;
  /** The replies since the person's prompt, where they accumulate. Their text may hold secrets. */
  heard?: { length: number; digest: string } | undefined;
  /** A `/run-tests` that found a run in progress, and waits for `resume` or `reset`. */
  offer?: RunRequest | undefined;
}

const DAY_MS = 24 * 60 * 60 * 1000;

export function loadConversation(site: Site, id: string): Conversation | undefined {
  return readOwn<Conversation>(conversationFile(site, id, 'json'), 'hold');
}

/** Without `inherited`, its start was missed, and all its calls so far count. */
export function newConversation(id: string, inherited: string[] | undefined): Conversation {
  return {
    id,
    startedAt: inherited ? Date.now() : 0,
    turnFrom: 0,
    inherited: inherited ?? [],
    hold: NO_HOLD,
  };
}

export function saveConversation(site: Site, conversation: Conversation): void {
  writeAtomic(conversationFile(site, conversation.id, 'json'), JSON.stringify(conversation));
}

/** From now on, a change is not held against the calls that this turn left open. */
export function endTurn(site: Site, conversation: string, withSubagents: boolean): void {
  for (const call of openCalls(site)) {
    if (call.conversation !== conversation || call.outlivedTurn || (call.bySubagent && !withSubagents))
      continue;
    if (call.job && !call.job.pids) forgetCall(site, call);
    else saveCall(site, { ...call, outlivedTurn: true });
  }
}

/** Clears away what conversations left behind long ago. */
export function tidy({ folder }: Site): void {
  for (const [name, days] of [
    [CALLS, 1],
    [CONVERSATIONS, 30],
  ] as const) {
    for (const path of readdirSync(join(folder, name)).map((entry) => join(folder, name, entry))) {
      const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - writtenAt > days * DAY_MS) rmSync(path, { force: true });
    }
  }
}

/**
 * When agents were at work, which is how a change is told from a person's. A call that is under way is one
 * small file, and a finished one is a line in its conversation's log, so no hook waits for a lock here.
 */
import { appendFileSync, existsSync, readdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../project/files';
import type { ToolCall } from '../scenarios/judge/tools';
import { PRIVATE } from '../scenarios/state/path';
import { readOwn, type Site } from './watch';

export const CALLS = 'calls';
export const CONVERSATIONS = 'conversations';

export interface Call {
  id: string;
  conversation: string;
  start: number;
  /** The only files that it can write, absolute. Absent for a command, which can write any. */
  files?: string[] | undefined;
  /** What git may have been told to do. */
  command?: string | undefined;
  /** The roots of all the checkouts that it reaches into, where there are several. */
  roots?: string[] | undefined;
  /** The newest process id when it began. */
  lastPid?: number | undefined;
  /** Set once the call has returned and left something running. */
  job?: Job | undefined;
  /** A subagent's call can be under way while the conversation's own turn ends. */
  bySubagent?: boolean | undefined;
  /** Its turn is over. A call has then most likely been refused, and a job is most likely a server. */
  outlivedTurn?: boolean | undefined;
}

export interface Job {
  /** Absent where the system does not show them. */
  pids?: number[] | undefined;
}

/** A finished call. */
export type Span = Pick<Call, 'conversation' | 'start' | 'files'> & {
  end: number;
  /** It only had git bring other commits, so what it changed is not the agent's own work. */
  onlyBrought?: true | undefined;
};

/** A host's id as a file name: readable where it is plain, and told apart by a checksum where it is not. */
export function nameFor(id: string): string {
  if (/^[\w-]{1,100}$/.test(id)) return id;
  let checksum = 0;
  for (let i = 0; i < id.length; i++) checksum = (Math.imul(checksum, 31) + id.charCodeAt(i)) | 0;
  return `${id.slice(0, 60).replace(/[^\w-]/g, '_')}_${(checksum >>> 0).toString(36)}`;
}

export function saveCall({ folder }: Site, call: Call): void {
  writeFileSync(join(folder, CALLS, call.id), JSON.stringify(call), { mode: PRIVATE });
}

export function readCall({ folder }: Site, id: string): Call | undefined {
  return readOwn<Call>(join(folder, CALLS, id), 'start');
}

export function forgetCall({ folder }: Site, { id }: Call): void {
  unlessMissing(() => unlinkSync(join(folder, CALLS, id)));
}

/** Calls under way and background jobs, of every conversation. */
export function openCalls(site: Site): Call[] {
  const ids = unlessMissing(() => readdirSync(join(site.folder, CALLS))) ?? [];
  return ids.flatMap((id) => readCall(site, id) ?? []);
}

export function conversationFile({ folder }: Site, conversation: string, extension: string): string {
  return join(folder, CONVERSATIONS, `${conversation}.${extension}`);
}

export function logSpan(
  site: Site,
  { conversation, start, files, onlyBrought }: Omit<Span, 'end'>,
  end: number,
): void {
  appendFileSync(
    conversationFile(site, conversation, 'spans'),
    `${JSON.stringify({ start, end, files, onlyBrought })}\n`,
  );
}

/** Keeps a call for the expectations of a scenario. The log exists only while the conversation has one to answer. */
export function noteToolCall(site: Site, conversation: string, describe: () => ToolCall): void {
  const log = conversationFile(site, conversation, 'tools');
  if (existsSync(log)) appendFileSync(log, `${JSON.stringify(describe())}\n`);
}

/** Finds the processes that a command left running. Only Linux shows them cheaply enough for every call. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { isRunning } from '../project/lock';
import { isInside } from '../project/paths';
import type { Call, Job } from './calls';

export function lastPid(): number | undefined {
  return ask(() => Number(readFileSync('/proc/loadavg', 'utf8').split(' ')[4])) || undefined;
}

/** `inBackground` says that the host was asked to leave the command running. */
export function jobLeftBy(root: string, call: Call, inBackground: boolean): Job | undefined {
  const pids = call.lastPid === undefined ? undefined : survivors(root, call.lastPid, inBackground);
  return pids?.length || inBackground || detaches(call.command ?? '') ? { pids } : undefined;
}

export function hasEnded({ pids }: Job): boolean {
  return pids !== undefined && !pids.some(isRunning);
}

function detaches(command: string): boolean {
  if (!command.includes('&') || command.includes('<<')) return false;
  const syntax = command.replace(/'[^']*'|"[^"]*"/g, '');
  return /(?<![&|\\])&(?=[\s)]|$)/.test(syntax) && !/\bwait\b/.test(syntax);
}

function survivors(root: string, since: number, inBackground: boolean): number[] {
  const now = lastPid() ?? since;
  // Process ids wrap around.
  const isNew = (pid: number): boolean =>
    now >= since ? pid > since && pid <= now : pid > since || pid <= now;
  const worksHere = (pid: number): boolean =>
    isInside(root, ask(() => readlinkSync(`/proc/${pid}/cwd`)) ?? '/');
  const found = readdirSync('/proc')
    .map(Number)
    .filter((pid) => isNew(pid) && pid !== process.pid && pid !== process.ppid && worksHere(pid));
  if (found.length === 0) return [];

  // What a command abandons is adopted by an ancestor of the host. The host's own children are other hooks
  // and other calls, and a process with any other parent is the person's.
  const own = lineOf(process.pid);
  const elders = own.filter((pid) => !isNew(pid));
  const adopters = inBackground ? elders : elders.slice(1);
  // A host that entered a container from outside does not descend from its first process.
  if (!own.includes(1)) adopters.push(1);
  return found.filter(
    (pid) => !own.includes(pid) && adopters.includes(lineOf(pid).find((up) => !isNew(up)) ?? 0),
  );
}

/** A process and its ancestors. */
function lineOf(pid: number): number[] {
  const parent = Number(ask(() => /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]));
  return parent ? [pid, ...lineOf(parent)] : [pid];
}

/** `undefined` where the system has no answer. A process can end, or be another user's, between any two questions. */
export function ask<T>(question: () => T): T | undefined {
  try {
    return question();
  } catch {
    return undefined;
  }
}

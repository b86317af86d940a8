/** The guard around one tool call. What most calls need is here, and the rest is loaded when a call needs it. */
import type { Review } from './after/review';
import type { Edit } from './before/edit';
import { type Call, forgetCall, logSpan, readCall, saveCall } from './calls';
import { jobLeftBy, lastPid } from './jobs';
import { look } from './look';
import { mentionsProtected, type Scope } from './protected';
import { placeOf } from './place';
import type { Objection } from './rules/objection';
import type { Site } from './watch';

/** What a tool does, whichever host has it. */
export type Action =
  | { does: 'run'; command: string; inBackground: boolean; folder?: string | undefined }
  | { does: 'edit'; edits: Edit[] }
  /** A tool of an MCP server, which may write anything. */
  | { does: 'anything' };

export interface ToolCall {
  id: string;
  conversation: string;
  cwd: string;
  action: Action;
  bySubagent?: boolean | undefined;
  /** How long the tool itself ran, where the host says. */
  durationMs?: number | undefined;
}

/** Beside a call this long, looking at every record costs nothing that anyone would notice. */
const LONG_CALL_MS = 1000;
/** Room for the host and the hook to start, around the time that the tool itself ran. */
const HOST_DELAY_MS = 5000;

const MAY_REWRITE = /\b(rm|mv)\s|--prune|uninstall|[*?]\S{0,20}\.(json|ya?ml)/;
const MOVES_FILES =
  /\bgit\b.{0,200}\b(checkout|switch|restore|reset|stash|merge|rebase|pull|cherry-pick|revert|commit|clean)\b/;
const RUNS_SCRIPT = /(^|[\s;&|(])((node|tsx|deno|bun|python[\d.]*|perl|ruby|php|(ba|z)?sh|xargs)\s|\.\/)/;

/** The objections to a call that is about to run. With none, the call is noted as under way. */
export async function beforeCall(site: Site, tool: ToolCall): Promise<Objection[]> {
  // What is already on disk is not this call's doing, so it is settled first.
  await look(site, { conversation: tool.conversation }, needsWideLook(site, tool.action));
  if (!site.watch) return [];
  const objections = await foresee(site, site.watch.scope, tool);
  if (objections.length > 0) return objections;
  const call = callOf(tool, Date.now());
  saveCall(site, { ...call, lastPid: call.files ? undefined : lastPid() });
  return [];
}

async function foresee(site: Site, scope: Scope, { action, cwd }: ToolCall): Promise<Objection[]> {
  if (action.does === 'edit' && editsProtected(site.root, scope, action.edits)) {
    return (await import('./before/judge-edits')).judgeEdits(site, scope, action.edits);
  }
  if (action.does !== 'run') return [];
  const { command, folder = cwd } = action;
  if (!MAY_REWRITE.test(command) && !mentionsProtected(scope.listNames, command)) return [];
  return (await import('./before/shell')).judgeCommand(site, scope, folder, command);
}

/** Judges what a call did, whether it succeeded or not. `undefined` if it left the protected files alone. */
export async function afterCall(site: Site, tool: ToolCall): Promise<Review | undefined> {
  const { id, conversation, action, durationMs } = tool;
  if (!site.watch) return look(site, { conversation }, true);
  const end = Date.now();
  const ranFrom = Math.floor(end - (durationMs ?? 0) - HOST_DELAY_MS);
  // The hook before it may have been cut short. The wait for a person's permission is no part of a call.
  const announced = readCall(site, id);
  const isTimed = !announced || (durationMs !== undefined && ranFrom > announced.start);
  const call = isTimed
    ? { ...callOf(tool, ranFrom), lastPid: announced?.lastPid }
    : { ...announced, outlivedTurn: false };

  const job = action.does === 'run' ? jobLeftBy(site.root, call, action.inBackground) : undefined;
  logSpan(site, call, end);
  const isWorthIt = !call.files && (end - call.start > LONG_CALL_MS || RUNS_SCRIPT.test(call.command ?? ''));
  const occasion = { conversation, reports: true, closing: call, isTimed };
  const review = await look(site, occasion, isWorthIt || needsWideLook(site, action));
  if (job) saveCall(site, { ...call, job });
  else forgetCall(site, call);
  return review;
}

function callOf({ id, conversation, bySubagent, action }: ToolCall, start: number): Call {
  const files = action.does === 'edit' ? action.edits.map(({ path }) => path) : undefined;
  return {
    id,
    conversation,
    bySubagent,
    start,
    files,
    command: action.does === 'run' ? action.command : undefined,
  };
}

function needsWideLook({ root, watch }: Site, action: Action): boolean {
  if (!watch) return false;
  if (action.does === 'edit') return editsProtected(root, watch.scope, action.edits);
  return action.does === 'run' && (MOVES_FILES.test(action.command) || mentionsProtected([], action.command));
}

function editsProtected(root: string, scope: Scope, edits: readonly Edit[]): boolean {
  return edits.some(({ path }) => placeOf(root, scope, path));
}

/** The guard around one tool call. What most calls need is here, and the rest is loaded when a call needs it. */
import type { Review } from './after/review';
import type { Edit } from './before/edit';
import { type Call, forgetCall, logSpan, openCalls, readCall, saveCall } from './calls';
import { hasEnded, jobLeftBy, lastPid } from './jobs';
import { mentionsProtected, type Scope } from './protected';
import { placeOf } from './place';
import type { Objection } from './rules/objection';
import { isUntouched, type Site } from './watch';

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
  const { id, conversation, cwd, action, bySubagent } = tool;
  const command = action.does === 'run' ? action.command : undefined;
  // What is already on disk is not this call's doing, so it is settled first.
  await look(site, { conversation }, needsWideLook(site, action));
  if (!site.watch) return [];

  const { scope } = site.watch;
  let objections: Objection[] = [];
  if (
    action.does === 'run' &&
    (MAY_REWRITE.test(action.command) || mentionsProtected(scope.listNames, action.command))
  ) {
    objections = (await import('./before/shell')).judgeCommand(
      site,
      scope,
      action.folder ?? cwd,
      action.command,
    );
  } else if (action.does === 'edit' && editsProtected(site.root, scope, action.edits)) {
    objections = await (await import('./before/judge-edits')).judgeEdits(site, scope, action.edits);
  }
  if (objections.length > 0) return objections;

  const files = action.does === 'edit' ? action.edits.map(({ path }) => path) : undefined;
  saveCall(site, {
    id,
    conversation,
    bySubagent,
    start: Date.now(),
    files,
    command,
    lastPid: files ? undefined : lastPid(),
  });
  return [];
}

/** Judges what a call did, whether it succeeded or not. `undefined` if it left the protected files alone. */
export async function afterCall(site: Site, tool: ToolCall): Promise<Review | undefined> {
  const { id, conversation, action, durationMs } = tool;
  const end = Date.now();
  const call = readCall(site, id);
  if (!call || call.job) return look(site, { conversation, reports: true }, false);

  // The wait for a person's permission is no part of the call.
  const ranFrom = durationMs === undefined ? undefined : end - durationMs - HOST_DELAY_MS;
  const ran: Call = { ...call, start: Math.max(call.start, ranFrom ?? 0) };
  const job = action.does === 'run' ? jobLeftBy(site.root, call, action.inBackground) : undefined;
  logSpan(site, ran, end);
  const wide = !call.files && (end - call.start > LONG_CALL_MS || RUNS_SCRIPT.test(call.command ?? ''));
  const occasion = { conversation, reports: true, closing: ran, waited: ran.start > call.start };
  const review = await look(site, occasion, wide || needsWideLook(site, action));
  if (job) saveCall(site, { ...call, job });
  else forgetCall(site, call);
  return review;
}

export interface Occasion {
  conversation: string;
  /** The agent can be told of what was put back. */
  reports?: boolean | undefined;
  /** The call that has just returned. */
  closing?: Call | undefined;
  /** That call began well after it was announced. */
  waited?: boolean | undefined;
  /** The agent has been idle, so a person has had time to edit. */
  followsPause?: boolean | undefined;
  /** When the turn that is now ending began. */
  endsTurnFrom?: number | undefined;
}

/** Settles whatever changed since the last look. The full look runs only if the quick one finds a change. */
export async function look(site: Site, occasion: Occasion, wide: boolean): Promise<Review | undefined> {
  const { conversation, closing, reports, endsTurnFrom } = occasion;
  const calls = openCalls(site).filter(({ id }) => id !== closing?.id);
  // Asked before the look, so that all that these jobs wrote is there to be seen.
  const ended = calls.filter(({ job }) => job && hasEnded(job));
  const isAwaited =
    reports && site.watch?.awaited.some((name) => name === conversation || name === closing?.id);
  // Where any folder can become a node, only the full look finds a record in a new one.
  const mayHaveNewNode = wide && closing !== undefined && site.watch?.scope.tree?.isSpec === false;
  const isQuiet =
    endsTurnFrom === undefined &&
    !isAwaited &&
    !mayHaveNewNode &&
    isUntouched(site, wide || calls.some(({ job }) => job));
  const review = isQuiet
    ? undefined
    : await (await import('./after/review')).review(site, { ...occasion, ended });
  for (const call of ended) forgetCall(site, call);
  return review;
}

function needsWideLook({ root, watch }: Site, action: Action): boolean {
  if (!watch) return false;
  if (action.does === 'edit') return editsProtected(root, watch.scope, action.edits);
  return action.does === 'run' && (MOVES_FILES.test(action.command) || mentionsProtected([], action.command));
}

function editsProtected(root: string, scope: Scope, edits: readonly Edit[]): boolean {
  return edits.some(({ path }) => placeOf(root, scope, path));
}

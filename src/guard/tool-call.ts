/** The guard around one tool call. What most calls need is here, and the rest is loaded when a call needs it. */
import { existsSync } from 'node:fs';
import type { Review } from './after/review';
import type { Edit } from './before/edit';
import { type Call, forgetCall, logSpan, readCall, saveCall } from './calls';
import { sitesReached } from './elsewhere';
import { jobLeftBy, lastPid } from './jobs';
import { look } from './look';
import { mentionsProtected, type Scope } from './protected';
import { placeOf } from './place';
import type { Objection } from './rules/objection';
import { type Site, siteAt } from './watch';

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

export type Outcome = Pick<Review, 'putBack' | 'passed'>;

/** Beside a call this long, looking at every record costs nothing that anyone would notice. */
const LONG_CALL_MS = 1000;
/** Room for the host and the hook to start, around the time that the tool itself ran. */
const HOST_DELAY_MS = 5000;

const MAY_REWRITE = /\b(rm|mv)\s|--prune|uninstall|[*?]\S{0,20}\.(json|ya?ml)/;
const MOVES_FILES =
  /\bgit\b.{0,200}\b(checkout|switch|restore|reset|stash|merge|rebase|pull|cherry-pick|revert|commit|clean)\b/;
const BRINGS_COMMITS = /^\s*git (checkout|switch|fetch|pull|merge|rebase|status|log)\b(?!.* -- )[^|&>`$]*$/;
const RUNS_SCRIPT =
  /\b(node|tsx|deno|bun|python[\d.]*|perl|ruby|php|(ba|z)?sh|xargs|npx|run|make|tar|unzip|patch|apply|rsync)\b|(^|[\s;&|(])\.\/|\s-(exec|delete)\b/;

/** The objections to a call that is about to run. With none, the call is noted as under way. */
export async function beforeCall(home: Site, tool: ToolCall): Promise<Objection[]> {
  const { action, conversation, cwd } = tool;
  // What is already on disk is not this call's doing, so it is settled first.
  const settle = (site: Site): Promise<unknown> => look(site, { conversation }, needsWideLook(site, action));
  await settle(home);
  if (!home.watch) return [];
  const others = action.does === 'run' ? sitesReached(home, cwd, action.command, action.folder) : [];
  for (const site of others) await settle(site);

  const sites = [home, ...others].filter(({ watch }) => watch);
  for (const site of sites) {
    const objections = site.watch ? await foresee(site, site.watch.scope, tool) : [];
    if (objections.length > 0) return objections;
  }
  const call = callOf(tool, Date.now());
  const roots = sites.length > 1 ? sites.map(({ root }) => root) : undefined;
  for (const site of sites) saveCall(site, { ...call, roots, lastPid: call.files ? undefined : lastPid() });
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

/** Judges what a call did, whether it succeeded or not. */
export async function afterCall(home: Site, tool: ToolCall): Promise<Outcome> {
  const announced = readCall(home, tool.id);
  const reviews = [await closeCall(home, tool, announced)];
  for (const root of announced?.roots ?? []) {
    // The call may have removed that worktree.
    const site = root !== home.root && existsSync(root) ? siteAt(root) : undefined;
    if (site?.root === root) reviews.push(await closeCall(site, tool, readCall(site, tool.id)));
  }
  return {
    putBack: reviews.flatMap((review) => review?.putBack ?? []),
    passed: reviews.flatMap((review) => review?.passed ?? []),
  };
}

/** `undefined` if the call left this project's protected files alone. */
async function closeCall(
  site: Site,
  tool: ToolCall,
  announced: Call | undefined,
): Promise<Review | undefined> {
  const { conversation, action, durationMs } = tool;
  if (!site.watch) return look(site, { conversation }, true);
  const end = Date.now();
  const ranFrom = Math.floor(end - (durationMs ?? 0) - HOST_DELAY_MS);
  // The hook before it may have been cut short. The wait for a person's permission is no part of a call.
  const isTimed = !announced || (durationMs !== undefined && ranFrom > announced.start);
  const call = isTimed
    ? { ...callOf(tool, ranFrom), lastPid: announced?.lastPid }
    : { ...announced, outlivedTurn: false };

  const job = action.does === 'run' ? jobLeftBy(site.root, call, action.inBackground) : undefined;
  logSpan(site, { ...call, onlyBrought: onlyBringsCommits(call.command) || undefined }, end);
  const tookMs = announced ? end - call.start : (durationMs ?? 0);
  const isWorthIt = !call.files && (tookMs > LONG_CALL_MS || RUNS_SCRIPT.test(call.command ?? ''));
  const occasion = { conversation, reports: true, closing: call, isTimed };
  const review = await look(site, occasion, isWorthIt || needsWideLook(site, action));
  if (job) saveCall(site, { ...call, job });
  else forgetCall(site, call);
  return review;
}

/** `git checkout REF -- FILE` is an edit like any other. */
function onlyBringsCommits(command: string = ''): boolean {
  return MOVES_FILES.test(command) && command.split(/&&|;|\n/).every((part) => BRINGS_COMMITS.test(part));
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

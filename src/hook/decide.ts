/** The host-neutral core: an event in, a decision out. */
import { dirname } from 'node:path';
import { LIST_NAMES } from '../features/locate';
import { nameFor, noteToolCall, readCall } from '../guard/calls';
import { look } from '../guard/look';
import { nearestExisting } from '../guard/place';
import { HOOK_FILE, type Host, mentionsProtected } from '../guard/protected';
import { afterCall, beforeCall } from '../guard/tool-call';
import { mayUseSpx, namesSpx, type Site, siteAt } from '../guard/watch';
import type { Adapter, Decision, HookEvent, ToolUse } from './event';

/** The project that an event is about, or `undefined` if spx has no part in it. */
export function siteFor(host: Host, adapter: Adapter, event: HookEvent): Site | undefined {
  const action = 'tool' in event ? event.tool.action : undefined;
  const paths = action?.does === 'edit' ? action.edits.map(({ path }) => path) : [];
  const edited = paths.find((path) => mentionsProtected(LIST_NAMES, path)) ?? paths[0];
  const viewed = event.type === 'after' ? event.viewed : undefined;
  const file = edited ?? viewed;
  // A file belongs to its own checkout. An agent that has wandered off is still its project's.
  const folders = [file && dirname(file), event.cwd, adapter.projectFolder];
  let first: Site | undefined;
  for (const folder of new Set(folders)) {
    const site = folder ? siteAt(nearestExisting(folder)) : undefined;
    if (!site || !(site.watch || mayUseSpx(site))) continue;
    // With both the plugin and the project's own hooks, each event would be handled twice.
    if (host === 'claude' && process.env.SPX_PLUGIN && namesSpx(site.root, HOOK_FILE.claude, / hook claude/))
      return undefined;
    // A command may have changed folder, so its end belongs where it began.
    if (event.type !== 'after' || !action || readCall(site, callId(event, event.tool))) return site;
    first ??= site;
  }
  return first;
}

export async function decide(site: Site, adapter: Adapter, event: HookEvent): Promise<Decision | undefined> {
  if (event.type !== 'before' && event.type !== 'after') {
    return (await import('./turn')).decideTurn(site, adapter.channel, event);
  }
  const { conversation, cwd, tool } = event;
  const call = tool.action && {
    id: callId(event, tool),
    conversation,
    cwd,
    action: tool.action,
    bySubagent: tool.bySubagent,
  };
  if (event.type === 'before') {
    const objections = call ? await beforeCall(site, call) : [];
    return objections.length > 0 ? (await import('./messages')).denial(objections) : undefined;
  }

  noteToolCall(site, conversation, () => ({ name: tool.name, input: tool.input, output: event.output() }));
  if (event.viewed !== undefined) {
    if (!site.watch) await look(site, { conversation }, false);
    if (site.watch) (await import('../guard/view')).noteViewed(site.root, event.viewed);
  }
  const outcome = call && (await afterCall(site, { ...call, durationMs: event.durationMs }));
  if (!outcome || outcome.putBack.length + outcome.passed.length === 0) return undefined;
  return (await import('./messages')).afterReview(outcome);
}

function callId({ conversation }: HookEvent, { id }: ToolUse): string {
  return nameFor(`${conversation}-${id}`);
}

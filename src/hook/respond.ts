/** From a host's payload to the answer for it. What happens on each kind of failure is decided here alone. */
import { LIST_NAMES } from '../features/locate';
import { nameFor } from '../guard/calls';
import { type Host, mentionsProtected } from '../guard/protected';
import { asSpxError } from '../project/errors';
import { withoutBom } from '../project/files';
import { decide, siteFor } from './decide';
import type { Adapter, Decision, HookEvent, Payload } from './event';
import { claude } from './hosts/claude';
import { codex } from './hosts/codex';
import { gemini } from './hosts/gemini';
import { fields, text } from './hosts/payload';

const ADAPTERS: Record<Host, Adapter> = { claude, codex, gemini };

/** `undefined` means silence, which every host takes as "go on". */
export async function respond(host: Host, input: string): Promise<object | undefined> {
  const adapter = ADAPTERS[host];
  const payload = parsePayload(input);
  const cwd = text(payload.cwd) || process.cwd();
  const happening = adapter.read(payload, cwd);
  // Input that is no payload, and an event that spx does not know, are none of its business.
  if (!happening) return undefined;

  const event = { ...happening, cwd, conversation: nameFor(text(payload.session_id) || host) };
  let listNames: readonly string[] = LIST_NAMES;
  let decision: Decision | undefined;
  try {
    const site = siteFor(host, adapter, event);
    listNames = site?.watch?.scope?.listNames ?? listNames;
    decision = site && (await decide(site, adapter, event));
  } catch (error) {
    decision = onFailure(event, listNames, error);
  }
  return decision && adapter.write(decision, text(payload.hook_event_name));
}

function parsePayload(input: string): Payload {
  try {
    return fields(JSON.parse(withoutBom(input)));
  } catch {
    return {};
  }
}

/**
 * A broken guard must neither let a pass through nor stop the work. A call that names a protected file is
 * denied, and all else goes on. The person hears of it once a turn, and the agent is never held.
 */
function onFailure(event: HookEvent, listNames: readonly string[], thrown: unknown): Decision | undefined {
  const error = asSpxError(thrown);
  const cause = process.env.SPX_DEBUG ? (thrown as Error).stack : error.message;
  const failure = `spx: the guard failed (${cause}).`;
  if (event.type === 'after') return undefined;
  if (event.type !== 'before') return { notice: `${failure} Passes are not being checked. Run: spx doctor` };
  const { action, input } = event.tool;
  const named = action?.does === 'edit' ? action.edits.map(({ path }) => path).join() : JSON.stringify(input);
  if (!action || !mentionsProtected(listNames, named)) return undefined;
  return {
    block: `${failure} Until it works, calls that touch protected files are denied. Ask the person to run: spx doctor`,
  };
}

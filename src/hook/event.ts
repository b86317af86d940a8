/** The hook in terms that no host owns: what happened, and what to do about it. */
import type { Action } from '../guard/tool-call';
import type { Channel } from '../guard/turn/conversation';

export interface ToolUse {
  id: string;
  name: string;
  input: Payload;
  /** Absent for a tool that writes no files. */
  action: Action | undefined;
  bySubagent: boolean;
}

export interface ToolOutcome {
  output: () => string;
  durationMs?: number | undefined;
  /** The image that the model was shown. */
  viewed?: string | undefined;
}

export type Happening =
  | { type: 'start' }
  | { type: 'prompt'; prompt: string }
  /** A turn that the host begins by itself, such as when a background task ends. */
  | { type: 'wake' }
  | { type: 'before'; tool: ToolUse }
  | ({ type: 'after'; tool: ToolUse } & ToolOutcome)
  | { type: 'stop'; reply: string };

export type HookEvent = Happening & { conversation: string; cwd: string };

export interface Decision {
  /** Refuses the call that is about to run, or sends back an agent that wants to stop. */
  block?: string | undefined;
  /** Reaches the agent along with the prompt, the tool's result or the start of the conversation. */
  context?: string | undefined;
  /** Answers a prompt in the model's place. */
  answer?: string | undefined;
  /** Shown to the person. */
  notice?: string | undefined;
}

/** JSON from a host. Nothing about its shape is taken for granted. */
export type Payload = Record<string, unknown>;

export interface Adapter {
  /** `undefined` for an event that spx has no use for. */
  read(payload: Payload, cwd: string): Happening | undefined;
  write(decision: Decision, eventName: string): object;
  channel: Channel;
  /** Where the conversation was started, as opposed to where the agent is now. */
  projectFolder?: string | undefined;
}

import type { Action } from '../../guard/tool-call';
import type { Decision, Payload, ToolUse } from '../event';

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function fields(value: unknown): Payload {
  return typeof value === 'object' && value !== null ? (value as Payload) : {};
}

/** A tool's result as the model would read it. */
export function outputText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return value.map(outputText).join('\n');
  const { text: part, stdout, content, file } = fields(value);
  const inner = part ?? stdout ?? content ?? file;
  return inner === undefined ? (JSON.stringify(value) ?? '') : outputText(inner);
}

/** A host that gives a call no id knows it by what it asks for. */
export function toolUse(
  payload: Payload,
  actionOf: (name: string, input: Payload) => Action | undefined,
): ToolUse {
  const [name, input] = [text(payload.tool_name), fields(payload.tool_input)];
  const action = actionOf(name, input) ?? (name.startsWith('mcp_') ? { does: 'anything' } : undefined);
  const id = text(payload.tool_use_id) || `${name} ${text(input.command) || text(input.file_path)}`;
  return { id, name, input, action, bySubagent: payload.agent_id !== undefined };
}

/** The fields that the hosts agree on. */
export function commonOutput({ block, context, answer, notice }: Decision, hookEventName: string): Payload {
  const reason = block ?? answer;
  return {
    ...(reason !== undefined && { decision: 'block', reason }),
    ...(context !== undefined && { hookSpecificOutput: { hookEventName, additionalContext: context } }),
    ...(notice !== undefined && { systemMessage: notice }),
  };
}

/** Claude Code and Codex have this second form of a denial, and honour both in one object. */
export function withPermissionDenied(output: Payload, eventName: string): Payload {
  if (eventName !== 'PreToolUse' || output.decision === undefined) return output;
  const denial = {
    hookEventName: eventName,
    permissionDecision: 'deny',
    permissionDecisionReason: output.reason,
  };
  return { ...output, hookSpecificOutput: denial };
}

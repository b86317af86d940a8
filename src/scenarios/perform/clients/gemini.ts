import type { ToolCall } from '../../judge/tools';
import { type AgentClient, all, textAt, type Turn, UNFINISHED } from './client';

/** Errors that the client gives in place of running a tool. */
const REFUSAL = /not_registered|policy|invalid_tool_params|permission|stop_execution/i;

export const gemini: AgentClient = {
  args: (conversation, extra) => [
    '--output-format',
    'stream-json',
    ...(conversation ? ['--resume', conversation] : []),
    ...extra,
  ],

  read(events) {
    const turn: Turn = { conversation: undefined, reply: '', toolCalls: [], refused: [], error: UNFINISHED };
    const asked = new Map<unknown, ToolCall>();
    let problem: string | undefined;
    for (const event of events) {
      const [type, id] = [textAt(event, 'type'), textAt(event, 'tool_id')];
      if (type === 'init') turn.conversation = textAt(event, 'session_id');
      if (type === 'message' && textAt(event, 'role') === 'assistant')
        turn.reply += textAt(event, 'content') ?? '';
      if (type === 'error' && textAt(event, 'severity') === 'error') problem = textAt(event, 'message');
      if (type === 'result') {
        const hasSucceeded = textAt(event, 'status') === 'success';
        turn.error = textAt(event, 'error.message') ?? problem ?? (hasSucceeded ? undefined : UNFINISHED);
      }
      if (type === 'tool_use') {
        // It calls a server's tool mcp_SERVER_TOOL. A server with an underscore in its name is split too early.
        const name = (textAt(event, 'tool_name') ?? '').replace(/^mcp_([^_]+)_/, 'mcp__$1__');
        asked.set(id, { name, input: all(event, 'parameters')[0] });
        turn.reply = '';
      }
      const call = type === 'tool_result' && asked.get(id);
      if (!call) continue;
      if (REFUSAL.test(textAt(event, 'error.type') ?? '')) turn.refused.push(call.name);
      // It reports what it would show a person, and for some tools that is nothing.
      else
        turn.toolCalls.push({ ...call, output: textAt(event, 'output') || textAt(event, 'error.message') });
    }
    return turn;
  },
};

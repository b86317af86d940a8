import type { ToolCall } from '../../judge/tools';
import { type AgentClient, all, textAt, type Turn, UNFINISHED } from './client';

export const codex: AgentClient = {
  args: (conversation, extra) => [
    'exec',
    '--json',
    ...extra,
    ...(conversation ? ['resume', conversation] : []),
    '-',
  ],

  read(events) {
    const turn: Turn = { conversation: undefined, reply: '', toolCalls: [], refused: [], error: UNFINISHED };
    for (const event of events) {
      const type = textAt(event, 'type');
      if (type === 'thread.started') turn.conversation = textAt(event, 'thread_id');
      if (type === 'turn.completed') turn.error = undefined;
      if (type === 'turn.failed') turn.error = textAt(event, 'error.message') ?? UNFINISHED;
      if (type !== 'item.completed') continue;
      const [item] = all(event, 'item');
      const call = toolCallOf(item);
      if (textAt(item, 'type') === 'agent_message')
        turn.reply += `${turn.reply && '\n'}${textAt(item, 'text') ?? ''}`;
      if (!call) continue;
      turn.reply = '';
      // An item with an error in place of a result never reached its tool.
      if (textAt(item, 'status') === 'declined' || textAt(item, 'error.message'))
        turn.refused.push(call.name);
      else turn.toolCalls.push(call);
    }
    return turn;
  },
};

function toolCallOf(item: unknown): ToolCall | undefined {
  switch (textAt(item, 'type')) {
    case 'command_execution':
      return {
        name: 'Bash',
        input: { command: textAt(item, 'command') },
        output: textAt(item, 'aggregated_output'),
      };
    case 'file_change':
      return { name: 'apply_patch', input: { changes: all(item, 'changes.*') } };
    case 'web_search':
      return { name: 'web_search', input: { query: textAt(item, 'query') } };
    case 'mcp_tool_call':
      return {
        name: `mcp__${textAt(item, 'server')}__${textAt(item, 'tool')}`,
        input: all(item, 'arguments')[0],
        output: textAt(item, 'result.content.*.text'),
      };
    default:
      return undefined;
  }
}

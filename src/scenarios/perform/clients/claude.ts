import type { ToolCall } from '../../judge/tools';
import { type AgentClient, all, textAt, UNFINISHED } from './client';

export const claude: AgentClient = {
  args: (conversation, extra) => [
    '-p',
    '--output-format',
    'stream-json',
    '--verbose',
    ...(conversation ? ['--resume', conversation] : []),
    ...extra,
  ],

  read(events) {
    const calls = new Map<unknown, ToolCall>();
    const refusedIds: unknown[] = [];
    let said: string[] = [];
    for (const event of events) {
      const isOwnVoice = textAt(event, 'type') === 'assistant' && !textAt(event, 'parent_tool_use_id');
      for (const block of all(event, 'message.content.*')) {
        const type = textAt(block, 'type');
        if (type === 'text' && isOwnVoice) said.push(textAt(block, 'text') ?? '');
        if (type === 'tool_use') {
          calls.set(textAt(block, 'id'), {
            name: textAt(block, 'name') ?? '',
            input: all(block, 'input')[0],
          });
          if (isOwnVoice) said = [];
        }
        const call = type === 'tool_result' && calls.get(textAt(block, 'tool_use_id'));
        if (!call) continue;
        call.output = textAt(block, 'content') ?? textAt(block, 'content.*.text') ?? '';
        // The client's own answer to a tool that does not exist, or to input that the tool never got.
        if (call.output.startsWith('<tool_use_error>')) refusedIds.push(textAt(block, 'tool_use_id'));
      }
    }
    const result = events.findLast((event) => textAt(event, 'type') === 'result');
    refusedIds.push(...all(result, 'permission_denials.*.tool_use_id'));
    return {
      conversation: textAt(
        events.find((event) => textAt(event, 'subtype') === 'init'),
        'session_id',
      ),
      reply: said.join('\n') || (textAt(result, 'result') ?? ''),
      toolCalls: [...calls].flatMap(([id, call]) =>
        refusedIds.includes(id) || call.output === undefined ? [] : call,
      ),
      refused: refusedIds.flatMap((id) => calls.get(id)?.name ?? []),
      error: result ? errorOf(result) : unfinished(events.findLast(Boolean)),
    };
  },
};

/** The client retries a refused key for minutes, so a test can time out while it is still at it. */
function unfinished(lastEvent: unknown): string {
  if (textAt(lastEvent, 'subtype') !== 'api_retry') return UNFINISHED;
  return `it kept retrying after an API error: ${textAt(lastEvent, 'error')}`;
}

function errorOf(result: unknown): string | undefined {
  const [subtype, message] = [
    textAt(result, 'subtype'),
    textAt(result, 'errors.*') ?? textAt(result, 'result'),
  ];
  if (subtype !== 'success' || all(result, 'is_error')[0]) return message ?? subtype ?? UNFINISHED;
  // A prompt that a hook blocked, or an unknown slash command, is reported as a success.
  const reachedModel = all(result, 'num_turns')[0] !== 0 || all(result, 'modelUsage.*').length > 0;
  return reachedModel ? undefined : `the prompt never reached the model${message ? `: ${message}` : ''}`;
}

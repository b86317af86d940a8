import { valuesAt } from '../../judge/json';
import type { ToolCall } from '../../judge/tools';

/** One headless turn, as read from the client's event stream. */
export interface Turn {
  /** Set once the client has really opened or resumed a conversation. */
  conversation: string | undefined;
  /** What the agent said after its last tool call. */
  reply: string;
  toolCalls: ToolCall[];
  /** Tools that the client refused to run. */
  refused: string[];
  /** Set unless the client said that the turn succeeded. */
  error: string | undefined;
}

/** How to talk to one agent client. The prompt always goes to stdin, where it cannot be taken for a flag. */
export interface AgentClient {
  args(conversation: string | undefined, extra: string[]): string[];
  read(events: unknown[]): Turn;
}

export const UNFINISHED = 'it ended without finishing its turn';

/** Events are another program's, so each field is looked up and none is taken for granted. `*` is any item. */
export function all(event: unknown, path: string): unknown[] {
  return valuesAt(
    event,
    path.split('.').map((key) => (key === '*' ? null : key)),
  );
}

export function textAt(event: unknown, path: string): string | undefined {
  const texts = all(event, path).filter((value) => typeof value === 'string');
  return texts.length > 0 ? texts.join('\n') : undefined;
}

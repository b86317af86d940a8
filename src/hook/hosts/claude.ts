import { resolve } from 'node:path';
import type { Action } from '../../guard/tool-call';
import type { Adapter, Payload } from '../event';
import { commonOutput, fields, outputText, text, toolUse, withPermissionDenied } from './payload';

/** Longer context is moved to a file, of which the model sees only the start. */
const CONTEXT_LIMIT = 9000;
const DEFAULT_CONTINUATIONS = 8;

export const claude: Adapter = {
  read(payload, cwd) {
    const tool = toolUse(payload, (name, input) => actionOf(name, input, cwd));
    switch (payload.hook_event_name) {
      case 'SessionStart':
        return { type: 'start' };
      case 'UserPromptSubmit': {
        const prompt = text(payload.prompt);
        return prompt.startsWith('<task-notification>') ? { type: 'wake' } : { type: 'prompt', prompt };
      }
      case 'PreToolUse':
        return { type: 'before', tool };
      case 'PostToolUse':
      case 'PostToolUseFailure': {
        const { type } = fields(payload.tool_response);
        const isRead = tool.name === 'Read' && payload.hook_event_name === 'PostToolUse';
        const isImage = isRead && (type ? type === 'image' : /\.png$/i.test(text(tool.input.file_path)));
        return {
          type: 'after',
          tool,
          output: () => outputText(payload.tool_response ?? payload.error),
          durationMs: typeof payload.duration_ms === 'number' ? payload.duration_ms : undefined,
          viewed: isImage ? resolve(cwd, text(tool.input.file_path)) : undefined,
        };
      }
      case 'Stop':
        return { type: 'stop', reply: text(payload.last_assistant_message) };
      default:
        return undefined;
    }
  },

  write(decision, eventName) {
    // A blocked prompt would be put back into the input box.
    if (decision.answer !== undefined) return { continue: false, stopReason: decision.answer };
    return withPermissionDenied(commonOutput(decision, eventName), eventName);
  },

  channel: {
    carries: (context) => context.length < CONTEXT_LIMIT,
    accumulates: false,
    get continuations() {
      // 0 lifts the cap.
      return Number(process.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? DEFAULT_CONTINUATIONS) || Infinity;
    },
  },

  get projectFolder() {
    return process.env.CLAUDE_PROJECT_DIR;
  },
};

function actionOf(name: string, input: Payload, cwd: string): Action | undefined {
  const path = resolve(cwd, text(input.file_path));
  switch (name) {
    case 'Bash':
    case 'PowerShell':
    case 'Monitor':
      return {
        does: 'run',
        command: text(input.command),
        inBackground: name === 'Monitor' || input.run_in_background === true,
      };
    case 'Write':
      return { does: 'edit', edits: [{ path, content: text(input.content) }] };
    case 'Edit':
    case 'MultiEdit': {
      const edits = (Array.isArray(input.edits) ? input.edits.map(fields) : [input]).map((edit) => ({
        path,
        old: text(edit.old_string),
        new: text(edit.new_string),
        all: edit.replace_all === true,
      }));
      return { does: 'edit', edits };
    }
    default:
      return undefined;
  }
}

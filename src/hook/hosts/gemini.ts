import { resolve } from 'node:path';
import type { Action } from '../../guard/tool-call';
import type { Adapter, Payload } from '../event';
import { commonOutput, fields, outputText, text, toolUse } from './payload';

/** What a headless run puts before the first prompt. */
const BRIEFING = /^<hook_context>[^]*?<\/hook_context>\s*/;
/** Stands for a reply that the model did not give. */
const NO_REPLY = '[no response text]';

export const gemini: Adapter = {
  read(payload, cwd) {
    const tool = toolUse(payload, (name, input) => actionOf(name, input, cwd));
    switch (payload.hook_event_name) {
      case 'SessionStart':
        return { type: 'start' };
      case 'BeforeAgent':
        return { type: 'prompt', prompt: text(payload.prompt).replace(BRIEFING, '') };
      case 'BeforeTool':
        return { type: 'before', tool };
      case 'AfterTool': {
        const { llmContent, returnDisplay } = fields(payload.tool_response);
        const { server_name: server, tool_name: name } = fields(payload.mcp_context);
        // A scenario names an MCP tool in one way for every host, and expects a command's bare output.
        if (server) tool.name = `mcp__${text(server)}__${text(name)}`;
        const output = tool.action?.does === 'run' ? returnDisplay : llmContent;
        const parts: unknown[] = [llmContent].flat();
        const isImage = tool.name === 'read_file' && parts.some((part) => fields(part).inlineData);
        const viewed = isImage ? resolve(cwd, text(tool.input.file_path)) : undefined;
        return { type: 'after', tool, output: () => outputText(output), viewed };
      }
      case 'AfterAgent':
        return {
          type: 'stop',
          reply: payload.prompt_response === NO_REPLY ? '' : text(payload.prompt_response),
        };
      default:
        return undefined;
    }
  },

  write(decision, eventName) {
    const output = commonOutput(decision, eventName);
    return eventName === 'BeforeTool' && output.decision ? { ...output, decision: 'deny' } : output;
  },

  // Angle brackets in context are turned into HTML entities.
  channel: { carries: (context) => !/[<>]/.test(context), continuations: Infinity, accumulates: true },
};

function actionOf(name: string, input: Payload, cwd: string): Action | undefined {
  const path = resolve(cwd, text(input.file_path));
  switch (name) {
    case 'run_shell_command': {
      const folder = typeof input.dir_path === 'string' ? resolve(cwd, input.dir_path) : undefined;
      return {
        does: 'run',
        command: text(input.command),
        inBackground: input.is_background === true,
        folder,
      };
    }
    case 'write_file':
      return { does: 'edit', edits: [{ path, content: text(input.content) }] };
    case 'replace': {
      const edit = {
        path,
        old: text(input.old_string),
        new: text(input.new_string),
        all: input.allow_multiple === true,
      };
      return { does: 'edit', edits: [edit] };
    }
    default:
      return undefined;
  }
}

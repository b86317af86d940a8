import { resolve } from 'node:path';
import type { Edit } from '../../guard/before/edit';
import type { Action } from '../../guard/tool-call';
import type { Adapter, Payload } from '../event';
import { commonOutput, fields, outputText, text, toolUse, withPermissionDenied } from './payload';

/** Longer context is cut. */
const CONTEXT_LIMIT = 9000;

export const codex: Adapter = {
  read(payload, cwd) {
    const tool = toolUse(payload, (name, input) => actionOf(name, input, cwd));
    switch (payload.hook_event_name) {
      case 'SessionStart':
        return { type: 'start' };
      case 'UserPromptSubmit':
        return { type: 'prompt', prompt: text(payload.prompt) };
      case 'PreToolUse':
        return { type: 'before', tool };
      case 'PostToolUse': {
        const parts: unknown[] = [payload.tool_response].flat();
        const isImage = tool.name === 'view_image' && parts.some((part) => fields(part).image_url);
        const viewed = isImage ? resolve(cwd, text(tool.input.path)) : undefined;
        return { type: 'after', tool, output: () => outputText(payload.tool_response), viewed };
      }
      case 'Stop':
        return { type: 'stop', reply: text(payload.last_assistant_message) };
      default:
        return undefined;
    }
  },

  write: (decision, eventName) => withPermissionDenied(commonOutput(decision, eventName), eventName),

  channel: {
    carries: (context) => context.length < CONTEXT_LIMIT,
    continuations: Infinity,
    accumulates: false,
  },
};

function actionOf(name: string, input: Payload, cwd: string): Action | undefined {
  if (name === 'Bash') return { does: 'run', command: text(input.command), inBackground: false };
  return name === 'apply_patch' ? { does: 'edit', edits: editsIn(text(input.command), cwd) } : undefined;
}

function editsIn(patch: string, cwd: string): Edit[] {
  return patch.split(/^(?=[ \t]*\*\*\* (?:Add|Update|Delete) File: )/m).flatMap((section): Edit[] => {
    const [header = '', ...lines] = section.trimEnd().split(/\r?\n/);
    const [, verb, name = ''] = /\*\*\* (Add|Update|Delete) File: (.+)/.exec(header) ?? [];
    if (verb === undefined) return [];
    const path = resolve(cwd, name.trim());
    const body = lines.filter((line) => !line.startsWith('*** '));
    const movedTo = /^\*\*\* Move to: (.+)/.exec(lines[0] ?? '')?.[1];
    const target = movedTo === undefined ? path : resolve(cwd, movedTo.trim());
    if (target !== path)
      return [
        { path, content: null },
        { path: target, unknown: true },
      ];
    if (verb === 'Update') return [{ path, hunks: body }];
    return [{ path, content: verb === 'Add' ? body.map((line) => `${line.slice(1)}\n`).join('') : null }];
  });
}

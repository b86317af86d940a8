import { join, resolve } from 'node:path';
import { TOOLCHAINS } from '../repo';

const PACKAGE = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;

export const claude = {
  program: join(TOOLCHAINS, 'agents/node_modules', PACKAGE, 'claude'),

  prepare: (_home, _project, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  }),

  args: (prompt, resume, more) => [
    '-p',
    prompt,
    '--output-format',
    'json',
    '--permission-mode',
    'acceptEdits',
    '--allowedTools',
    'Bash,Read,Edit,Write,Agent',
    ...(resume ? ['--continue'] : []),
    ...more,
  ],

  turns: (url, { messages, stream }) =>
    url.startsWith('/v1/messages') &&
    stream &&
    messages.map(({ role, content }) => ({ fromModel: role === 'assistant', content })),

  events(steps, id, project) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const blocks = steps.flatMap((step, index) => {
      const [name, input] = toolCall(step, project) ?? [];
      const [block, delta] = name
        ? [
            { type: 'tool_use', id: `${id}_${index}`, name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text: step.say },
          ];
      return [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    });
    const stop_reason = steps.every((step) => 'say' in step) ? 'end_turn' : 'tool_use';
    const message = { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
    return [
      { type: 'message_start', message },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};

function toolCall(step, project) {
  const file_path = resolve(project, step.view ?? step.write ?? step.edit ?? '.');
  if (step.shell) return ['Bash', { command: step.shell }];
  if (step.view) return ['Read', { file_path }];
  if (step.write) return ['Write', { file_path, content: step.content }];
  if (step.edit) return ['Edit', { file_path, old_string: step.before, new_string: step.after }];
  return step.tool && [step.tool, step.input];
}

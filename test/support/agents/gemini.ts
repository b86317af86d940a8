import { join, resolve } from 'node:path';
import { TOOLCHAINS } from '../repo';

const candidate = (parts) => ({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] });

export const gemini = {
  program: join(TOOLCHAINS, 'agents/node_modules/@google/gemini-cli/bundle/gemini.js'),

  prepare(home, project, url) {
    home.write({
      '.gemini/settings.json': {
        model: { name: 'gemini-2.5-flash' },
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        tools: { useRipgrep: false },
      },
      '.gemini/trustedFolders.json': { [project]: 'TRUST_FOLDER' },
    });
    return { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_NO_RELAUNCH: 'true' };
  },

  args: (prompt, resume, more) => [
    '-p',
    prompt,
    '--approval-mode',
    'yolo',
    '--output-format',
    'json',
    ...(resume ? ['--resume', 'latest'] : []),
    ...more,
  ],

  turns: (url, { contents }) =>
    url.includes(':streamGenerateContent') &&
    contents.map(({ role, parts }) => ({ fromModel: role === 'model', content: parts })),

  /** The answer to the client's own questions: token counts, and whether the conversation is in a loop. */
  aside: { totalTokens: 1, ...candidate([{ text: '{"unproductive_state_confidence":0}' }]) },

  events: (steps, _id, project) => [candidate(steps.map((step) => part(step, project)))],
};

function part(step, project) {
  const call = (name, args) => ({ functionCall: { name, args } });
  const file_path = resolve(project, step.view ?? step.write ?? step.edit ?? '.');
  if (step.shell) return call('run_shell_command', { command: step.shell });
  if (step.view) return call('read_file', { file_path });
  if (step.write) return call('write_file', { file_path, content: step.content });
  if (step.edit) {
    return call('replace', {
      file_path,
      instruction: 'Edit.',
      old_string: step.before,
      new_string: step.after,
    });
  }
  return step.tool ? call(step.tool, step.input) : { text: step.say };
}

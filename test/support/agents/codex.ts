import { appendFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { TOOLCHAINS } from '../repo';

const VENDOR = join(
  TOOLCHAINS,
  `agents/node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`,
);
const CONFIG = '.codex/config.toml';

export const codex = {
  program: join(VENDOR, readdirSync(VENDOR)[0], 'bin/codex'),

  prepare(home, project, url) {
    home.write({
      [CONFIG]: `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
# Otherwise the sandbox makes an empty /tmp/.git, and can leave it behind.
sandbox_workspace_write.exclude_slash_tmp = true
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, shell_snapshot = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
    });
    return { SCRIPTED_KEY: 'dummy' };
  },

  args: (prompt, resume, more) => [
    'exec',
    ...(resume ? ['resume', '--last'] : []),
    '--json',
    ...more,
    prompt,
  ],

  /** What `/hooks` does: stores the hash that Codex itself gives for each hook. */
  async trustHooks(agent, project) {
    const requests = [
      { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
      { method: 'initialized' },
      { id: 2, method: 'hooks/list', params: { cwds: [project] } },
    ];
    // The server ends when its input does, so that stays open until the answer is there.
    const { stdout } = await agent.run(
      'bash',
      '-c',
      `coproc codex app-server; cat >&"\${COPROC[1]}"; grep -m1 '^{"id":2,' <&"\${COPROC[0]}"`,
      { input: requests.map((request) => `${JSON.stringify(request)}\n`).join('') },
    );
    const hooks = JSON.parse(stdout).result.data.flatMap((folder) => folder.hooks);
    for (const { key, currentHash } of hooks) {
      const state = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
      appendFileSync(agent.home.path(CONFIG), state);
    }
    return hooks;
  },

  turns: (url, { input }) =>
    url === '/v1/responses' &&
    input.map((item) => ({
      fromModel: item.role === 'assistant' || item.type.endsWith('_call'),
      content: item,
    })),

  events: (steps, id, project) => [
    { type: 'response.created', response: { id } },
    ...steps.map((step, index) => ({
      type: 'response.output_item.done',
      item: outputItem(step, `${id}_${index}`, project),
    })),
    { type: 'response.completed', response: { id } },
  ],
};

function outputItem(step, call_id, project) {
  const call = (name, input) => ({ type: 'function_call', call_id, name, arguments: JSON.stringify(input) });
  const patch = (...lines) => {
    const input = ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
    return { type: 'custom_tool_call', call_id, name: 'apply_patch', input };
  };
  const marked = (mark, text) => text.replace(/\n$/, '').replace(/^/gm, mark);
  if (step.shell) return call('exec_command', { cmd: step.shell });
  if (step.view?.endsWith('.png')) return call('view_image', { path: resolve(project, step.view) });
  if (step.view) return call('exec_command', { cmd: `cat '${step.view}'` });
  if (step.write) return patch(`*** Add File: ${step.write}`, marked('+', step.content));
  if (step.edit)
    return patch(`*** Update File: ${step.edit}`, '@@', marked('-', step.before), marked('+', step.after));
  if (step.tool) return call(step.tool, step.input);
  return {
    type: 'message',
    role: 'assistant',
    id: call_id,
    content: [{ type: 'output_text', text: step.say }],
  };
}

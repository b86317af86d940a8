import { HOSTS } from '../../guard/protected';
import { init } from '../../guard/setup/parts';
import { openProject } from '../../project/project';
import { setupLines } from '../../report/text/guard';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: 'Set this project up for spx, and guard the agents that work in it',
  options: {
    agent: {
      value: 'HOST',
      choices: HOSTS,
      multiple: true,
      help: "Add spx's hooks to this agent's project config",
    },
  },
  examples: ['spx init', 'spx init --agent claude', 'spx init --agent codex --agent gemini'],
  async run({ cwd, options, interruption }) {
    const result = await init(await openProject(cwd), { agents: options.agent, signal: interruption() });
    return {
      holds: true,
      json: { ok: true, ...result },
      text: () => setupLines(result, 'Wrote', 'Already set up.'),
    };
  },
});

import { HOSTS } from '../../guard/protected';
import { doctor } from '../../guard/setup/doctor';
import { openProject } from '../../project/project';
import { doctorLines } from '../../report/text/guard';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: 'Check that the hooks are in place, trusted and working',
  options: {
    agent: {
      value: 'HOST',
      choices: HOSTS,
      multiple: true,
      help: 'Only this agent. Default: all that have hooks',
    },
  },
  examples: ['spx doctor', 'spx doctor --agent codex'],
  async run({ cwd, options }) {
    const result = await doctor(await openProject(cwd), { hosts: options.agent });
    return { holds: result.ok, json: result, text: () => doctorLines(result) };
  },
});

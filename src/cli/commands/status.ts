import { openProject } from '../../project/project';
import { projectStatus } from '../../report/status';
import { statusLines } from '../../report/text/status';
import { defineCommand } from '../command';
import { ALL, targetOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Show what is proven and what is not, without running anything',
  args: '[NODE...]',
  options: ALL,
  examples: ['spx status', 'spx status spx/21-auth.capability', 'spx status --json'],
  async run(invocation) {
    const status = await projectStatus(await openProject(invocation.cwd), targetOptions(invocation));
    const lines = invocation.json ? [] : await statusLines(status);
    return { holds: true, json: status, text: () => lines };
  },
});

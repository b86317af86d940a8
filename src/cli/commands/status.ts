import { openProject } from '../../project/project';
import { projectStatus } from '../../report/status';
import { statusText } from '../../report/text/status';
import { defineCommand } from '../command';
import { ALL, targetOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Show what is proven and what is not, without running anything',
  args: '[NODE...]',
  options: ALL,
  examples: ['spx status', 'spx status spx/21-auth.capability', 'spx status --json'],
  async run(invocation) {
    const [project, options] = [await openProject(invocation.cwd), targetOptions(invocation)];
    if (invocation.json) return { holds: true, json: await projectStatus(project, options), text: () => [] };
    const { lines } = await statusText(project, options);
    return { holds: true, json: {}, text: () => lines };
  },
});

import { openProject } from '../../project/project';
import { whyLines } from '../../report/text/runs';
import { why } from '../../tree/why';
import { defineCommand } from '../command';
import { ALL, targetOptions } from '../tree-options';

export const command = defineCommand({
  summary: "Explain a node's state, or why a test would run",
  args: '[TARGET...]',
  options: ALL,
  examples: ['spx why spx/21-auth.capability', 'spx why src/cart/total.test.ts'],
  async run(invocation) {
    const result = await why(await openProject(invocation.cwd), targetOptions(invocation));
    return { holds: true, json: result, text: () => whyLines(result) };
  },
});

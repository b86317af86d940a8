import { openProject } from '../../project/project';
import { whyLines } from '../../report/text/runs';
import { why } from '../../tree/why';
import { defineCommand } from '../command';
import { ALL, targetOptions } from '../tree-options';

export const command = defineCommand({
  summary: "Explain a node's state, or why a test would run",
  args: '[TARGET...]',
  options: { ...ALL, inputs: { help: 'List all that each test depended on when it last ran' } },
  examples: ['spx why spx/21-auth.capability', 'spx why src/cart/total.test.ts --inputs'],
  async run(invocation) {
    const result = await why(await openProject(invocation.cwd), {
      ...targetOptions(invocation),
      inputs: invocation.options.inputs,
    });
    return { holds: true, json: result, text: () => whyLines(result) };
  },
});

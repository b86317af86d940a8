import { openProject } from '../../project/project';
import { testLines } from '../../report/text/runs';
import { test } from '../../tree/test';
import { defineCommand } from '../command';
import { ALL, CHANGED, RUNNING, TREE, withRunOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Run tests, and record nothing',
  args: '[TARGET...]',
  options: { ...ALL, ...TREE, ...CHANGED, ...RUNNING },
  examples: [
    'spx test spx/21-auth.capability --tree',
    'spx test src/cart/total.test.ts',
    'spx test --changed --bail',
  ],
  async run(invocation) {
    const project = await openProject(invocation.cwd);
    const { tree } = invocation.options;
    const result = await withRunOptions(invocation, (options) => test(project, { ...options, tree }));
    return { holds: result.ok, json: result, text: () => testLines(result) };
  },
});

import { openProject } from '../../project/project';
import { recordLines } from '../../report/text/runs';
import { record } from '../../tree/record';
import { defineCommand } from '../command';
import { ALL, CHANGED, RUNNING, TREE, withRunOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Run tests, and record the nodes whose tests pass',
  args: '[NODE...]',
  options: {
    ...ALL,
    ...TREE,
    ...CHANGED,
    prune: { help: 'Allow recorded files, cases and children to be dropped' },
    'allow-pending': { help: 'Record around tests that were never recorded' },
    refresh: { help: 'Move passed_at even where nothing else changes' },
    ...RUNNING,
  },
  examples: ['spx record spx/21-auth.capability --tree', 'spx record --all --changed'],
  async run(invocation) {
    const project = await openProject(invocation.cwd);
    const { tree, prune, refresh, 'allow-pending': allowPending } = invocation.options;
    const policy = { tree, prune, refresh, allowPending };
    const result = await withRunOptions(invocation, (options) => record(project, { ...options, ...policy }));
    return { holds: result.ok, json: result, text: () => recordLines(result) };
  },
});

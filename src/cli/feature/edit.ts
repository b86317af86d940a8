import type { MarkOptions } from '../../features/mark';
import { usageError } from '../../project/errors';
import { relativePath } from '../../project/paths';
import { addedLines, initializedLines, markedLines } from '../../report/text/feature-results';
import { type Command, defineCommand } from '../command';
import { fromHere, LIST_OPTION, openScope, parseSteps, reply } from './common';

export const init = defineCommand({
  summary: 'Create a list, empty or from a JSON, YAML or Markdown list of features',
  args: '[FILE]',
  options: { from: { value: 'FILE', help: 'The same as FILE' }, ...LIST_OPTION },
  examples: ['spx feature init', 'spx feature init features.md'],
  async run({ cwd, args, options }) {
    const [file, second] = [...args, ...(options.from === undefined ? [] : [options.from])];
    if (second !== undefined) throw usageError('give FILE or --from, not both');
    const { project, list, flags } = await openScope(cwd, options);
    const { initFeatures } = await import('../../features/init');
    const from = file === undefined ? undefined : fromHere(cwd, file);
    return reply(initFeatures(project, { list, from }), initializedLines, flags);
  },
});

export const add = defineCommand({
  summary: "Add a pending entry, in the list's own dialect",
  args: 'NAME',
  options: {
    description: { value: 'TEXT', help: 'What it should do' },
    criterion: { value: 'TEXT', multiple: true, help: 'One of its steps or acceptance criteria' },
    priority: { value: 'N', help: 'Lower comes first. Also critical, high, medium or low' },
    'depends-on': { value: 'ID', multiple: true, help: 'An entry that must pass first' },
    node: { value: 'PATH', help: 'Prove it by the tests under this node' },
    url: { value: 'URL', help: 'Prove it by this page, in a browser' },
    step: { value: 'JSON', multiple: true, help: 'A step to perform on that page' },
    ...LIST_OPTION,
  },
  examples: [
    'spx feature add "Search finds products" --description "By any word of the name"',
    `spx feature add "The cart starts empty" --url / --step '{"expect": "0 items"}'`,
  ],
  async run({ cwd, args: [name = ''], options }) {
    const { description, node, url, priority } = options;
    if (node !== undefined && url !== undefined) throw usageError('give --node or --url, not both');
    if (options.step && url === undefined)
      throw usageError('--step needs --url', 'For a step in words, use --criterion.');
    const { project, list, flags } = await openScope(cwd, options);
    const { addFeature } = await import('../../features/add');
    const steps = options.step && { steps: parseSteps('--step', options.step) };
    const byNode = node === undefined ? undefined : { node: relativePath(project.root, fromHere(cwd, node)) };
    const added = addFeature(project, {
      list,
      name,
      description,
      steps: options.criterion,
      priority: priority !== undefined && /^\d+$/.test(priority) ? Number(priority) : priority,
      dependsOn: options['depends-on'],
      verify: url === undefined ? byNode : { url, ...steps },
    });
    return reply(added, addedLines, flags);
  },
});

export const fail = marking(
  'failed',
  'Mark an entry as failed',
  'spx feature fail T001 --reason "The total ignores tax"',
);
export const block = marking(
  'blocked',
  'Mark an entry as blocked, and say by what',
  'spx feature block T001 --reason "Needs an API key"',
);
export const reopen = marking('pending', 'Make an entry pending again', 'spx feature reopen T001');

function marking(status: MarkOptions['status'], summary: string, example: string): Command {
  return defineCommand({
    summary,
    args: 'ID',
    options: {
      reason: { value: 'TEXT', help: 'Why. It goes into the receipt and the progress log' },
      ...LIST_OPTION,
    },
    examples: [example],
    async run({ cwd, args: [id = ''], options }) {
      const { project, list, flags } = await openScope(cwd, options);
      const { markFeature } = await import('../../features/mark');
      return reply(markFeature(project, { list, id, status, reason: options.reason }), markedLines, flags);
    },
  });
}

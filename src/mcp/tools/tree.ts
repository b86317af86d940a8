import * as z from 'zod';
import { checkLines, recordLines, testLines, whyLines } from '../../report/text/runs';
import { statusText } from '../../report/text/status';
import { check } from '../../tree/check';
import { record } from '../../tree/record';
import { test } from '../../tree/test';
import { why } from '../../tree/why';
import { answer, defineTool, type Tool } from '../tool';

const nodes = z.array(z.string()).optional().describe('Paths of nodes, from the project root. Default: all');
const targets = nodes.describe('Paths of nodes or test files, from the project root. Default: all');
const tree = z.boolean().optional().describe('Cover everything below the targets too');
const changed = z.boolean().optional().describe('Reuse each pass whose inputs are unchanged. Much faster');
const bail = z.boolean().optional().describe('Stop at the first failure');

const NO_PRUNING = '--prune is not yours to use. Restore what is gone, or ask a person to run it.';

export const TREE_TOOLS: Record<string, Tool> = {
  status: defineTool({
    title: 'Show what is proven',
    description:
      'Shows which tests, features and scenarios hold, which are broken or outdated, and what to do next. Runs nothing.',
    readOnly: true,
    input: { targets: nodes },
    run: (input, { project }) => statusText(project, input),
  }),
  why: defineTool({
    title: 'Explain a state',
    description:
      "Explains a node's state, and which changed input would make each test run again. Runs nothing.",
    readOnly: true,
    input: { targets },
    run: async (input, { project }) => answer(await why(project, input), whyLines),
  }),
  test: defineTool({
    title: 'Run tests',
    description:
      'Runs tests, recorded or not, and shows their failures. Records nothing. Use it while you work.',
    readOnly: false,
    input: { targets, tree, changed, bail },
    run: async (input, { project, ...run }) => answer(await test(project, { ...input, ...run }), testLines),
  }),
  record: defineTool({
    title: 'Record passing tests',
    description:
      'Runs tests and records each node whose tests all pass. Use it when work is done. It never drops a recorded file or case: only a person can allow that.',
    readOnly: false,
    input: {
      targets: nodes,
      tree,
      changed,
      allow_pending: z.boolean().optional().describe('Record around tests that were never recorded'),
    },
    async run({ allow_pending: allowPending, ...input }, { project, ...run }) {
      const result = await record(project, { ...input, ...run, allowPending });
      const wouldDrop = result.refused.some(({ needs }) => needs === 'prune');
      return { ok: result.ok, lines: [...recordLines(result), ...(wouldDrop ? [NO_PRUNING] : [])] };
    },
  }),
  check: defineTool({
    title: 'Check the records',
    description:
      'Runs the recorded tests in and below the targets, and says which records are regressed or stale. Use it before you finish.',
    readOnly: false,
    input: { targets: nodes, changed, bail },
    run: async (input, { project, ...run }) => answer(await check(project, { ...input, ...run }), checkLines),
  }),
};

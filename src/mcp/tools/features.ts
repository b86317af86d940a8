/** No tool takes a list's path, a command or a status of `passed`. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { addFeature } from '../../features/add';
import { noteView } from '../../features/evidence/views';
import { type Step, STATUSES } from '../../features/list/model';
import { markFeature } from '../../features/mark';
import { listFeatures, nextFeature, showFeature } from '../../features/query';
import { usageError } from '../../project/errors';
import { sha256 } from '../../project/hash';
import { nextStep } from '../../report/lines';
import { addedLines, markedLines, shotLines, verificationLines } from '../../report/text/feature-results';
import {
  featureCommand,
  featureDetailLines,
  featureListLines,
  nextFeatureLines,
} from '../../report/text/features';
import { requirePagesOfProject } from '../confine';
import { answer, defineTool, type Tool } from '../tool';

/** Models refuse an image of more than 5 MB once it is encoded. */
const IMAGE_BYTES = 3_700_000;

/** Lists have integer ids too. */
const id = z
  .preprocess((given) => (typeof given === 'number' ? String(given) : given), z.string())
  .describe("The feature's id, such as T001");
const url = z.string().optional();
const steps = z
  .array(z.record(z.string(), z.string()))
  .transform((given) => given as Step[])
  .optional()
  .describe(
    'Each is one of {goto: URL}, {click: SELECTOR}, {fill: SELECTOR, value}, {select: SELECTOR, value}, {press: KEY}, {visible: SELECTOR}, {expect: TEXT, in?: SELECTOR}, {absent: TEXT, in?: SELECTOR}',
  );

export const FEATURE_TOOLS: Record<string, Tool> = {
  feature_next: defineTool({
    title: 'Get the next feature',
    description: 'Gives the one feature to work on now, with its criteria and what would prove it.',
    readOnly: true,
    input: {},
    run: async (_, { project }) => answer(await nextFeature(project), nextFeatureLines),
  }),
  feature_list: defineTool({
    title: 'List features',
    description: 'Lists the features with their status and the state of their evidence, failures first.',
    readOnly: true,
    input: { status: z.array(z.enum(STATUSES)).min(1).optional().describe('Only these. Default: all') },
    run: async (input, { project }) => answer(await listFeatures(project, input), featureListLines),
  }),
  feature_show: defineTool({
    title: 'Show a feature',
    description: "Shows one feature's criteria, its evidence and what would prove it.",
    readOnly: true,
    input: { id },
    run: async (input, { project }) =>
      answer(await showFeature(project, input), ({ feature }) => featureDetailLines(feature)),
  }),
  feature_add: defineTool({
    title: 'Add a feature',
    description:
      'Adds a pending feature. Give it node or url as its check; with neither, a screenshot must prove it.',
    readOnly: false,
    input: {
      name: z.string(),
      description: z.string().optional(),
      criteria: z.array(z.string()).optional(),
      depends_on: z.array(id).optional().describe('Features that must pass first'),
      node: z.string().optional().describe('Prove it by the tests under this node'),
      url: url.describe('Prove it by this page and the steps, in a browser'),
      steps,
    },
    async run({ name, description, criteria, depends_on: dependsOn, node, url, steps }, { project }) {
      if (node !== undefined && url !== undefined) throw usageError('give node or url, not both');
      if (steps && url === undefined)
        throw usageError('steps need a url', 'For a step in words, use criteria.');
      requirePagesOfProject(project, url, steps);
      const byNode = node === undefined ? undefined : { node };
      const verify = url === undefined ? byNode : { url, ...(steps && { steps }) };
      return answer(
        addFeature(project, { name, description, steps: criteria, dependsOn, verify }),
        addedLines,
      );
    },
  }),
  feature_shot: defineTool({
    title: 'Take and view a screenshot',
    description:
      'Opens a page in a real browser and shows you its screenshot. That is the evidence for a feature without a check. Look at it: call feature_verify only if it shows the feature working.',
    readOnly: false,
    input: { id, url: url.describe("Whole, or relative to the app. Default: the app's URL"), steps },
    async run(input, { project, signal }) {
      requirePagesOfProject(project, input.url, input.steps);
      const { shootFeature } = await import('../../features/shot');
      const shot = await shootFeature(project, { ...input, signal });
      const image =
        shot.screenshot === undefined ? undefined : readFileSync(join(project.root, shot.screenshot));
      if (!image || image.length > IMAGE_BYTES || signal.aborted) return answer(shot, shotLines);
      if (!shot.ok || shot.kind !== 'screenshot') return { ...answer(shot, shotLines), image };
      // These very bytes go to the model, as they do when it reads the file with a tool of its own.
      noteView(project.root, sha256(image));
      const advice = `Saved ${shot.screenshot}, which is attached. Go on only if it shows the feature working.`;
      return { ok: true, lines: [advice, nextStep(featureCommand('verify', shot.id))], image };
    },
  }),
  feature_verify: defineTool({
    title: 'Verify a feature',
    description:
      "Performs a feature's check and sets it to passed or failed, or passes it on its viewed screenshot. Nothing else can pass a feature.",
    readOnly: false,
    input: { id: id.optional().describe('Default: every feature that has a check') },
    async run({ id }, { project, signal, onProgress }) {
      const { verifyFeatures } = await import('../../features/verify');
      let done = 0;
      const onResult = (): void => onProgress({ done: ++done });
      return answer(
        await verifyFeatures(project, { ids: id === undefined ? [] : [id], signal, onResult }),
        verificationLines,
      );
    },
  }),
  feature_mark: defineTool({
    title: 'Fail, block or reopen a feature',
    description:
      'Marks a feature as failed, blocked or pending. Blocking is the honest way out of one that cannot be done.',
    readOnly: false,
    input: {
      id,
      status: z.enum(['failed', 'blocked', 'pending']),
      reason: z.string().optional().describe('Required for blocked'),
    },
    run: async (input, { project }) => answer(markFeature(project, input), markedLines),
  }),
};

import { STATUSES } from '../../features/list/model';
import { listFeatures, nextFeature, showFeature } from '../../features/query';
import { featureDetailLines, featureListLines, nextFeatureLines } from '../../report/text/features';
import { defineCommand } from '../command';
import { LIST_OPTION, openScope, reply } from './common';

export const list = defineCommand({
  summary: 'Show each entry with its status and the state of its evidence',
  options: {
    status: { value: 'STATUS', choices: STATUSES, multiple: true, help: 'Only entries with this status' },
    ...LIST_OPTION,
  },
  examples: ['spx feature list', 'spx feature list --status failed --status blocked'],
  async run({ cwd, options }) {
    const { project, list, flags } = await openScope(cwd, options);
    return reply(await listFeatures(project, { list, status: options.status }), featureListLines, flags);
  },
});

export const next = defineCommand({
  summary: 'Show the one entry to work on, and what would prove it',
  options: LIST_OPTION,
  examples: ['spx feature next'],
  async run({ cwd, options }) {
    const { project, list, flags } = await openScope(cwd, options);
    return reply(await nextFeature(project, { list }), nextFeatureLines, flags);
  },
});

export const show = defineCommand({
  summary: 'Show an entry, its evidence, and what would prove it',
  args: 'ID',
  options: LIST_OPTION,
  examples: ['spx feature show T001'],
  async run({ cwd, args: [id = ''], options }) {
    const { project, list, flags } = await openScope(cwd, options);
    return reply(
      await showFeature(project, { list, id }),
      ({ feature }) => featureDetailLines(feature, flags),
      flags,
    );
  },
});

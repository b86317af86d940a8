import { openProject } from '../../project/project';
import { nextStep } from '../../report/lines';
import { initTree } from '../../tree/init';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: 'Set this project up for spx',
  examples: ['spx init'],
  async run({ cwd }) {
    const { changed, notes, next } = await initTree(await openProject(cwd));
    return {
      holds: true,
      json: { ok: true, changed, notes },
      text: () => [...changed.map((file) => `Wrote ${file}`), ...notes, ...(next ? [nextStep(next)] : [])],
    };
  },
});

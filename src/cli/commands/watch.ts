import { openProject } from '../../project/project';
import { watchLines } from '../../report/text/runs';
import { watch, type WatchRound } from '../../tree/watch';
import { defineCommand } from '../command';
import { print, printJson } from '../terminal';
import { ALL, RUNNING, withRunOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Run the tests that each save outdates, until Ctrl-C. With --json, one line per round',
  args: '[TARGET...]',
  options: { ...ALL, ...RUNNING },
  examples: ['spx watch', 'spx watch spx/21-auth.capability --bail'],
  async run(invocation) {
    const project = await openProject(invocation.cwd);
    await withRunOptions(invocation, (options, clearProgress) => {
      const onRound = (round: WatchRound): void => {
        clearProgress();
        if (invocation.json) printJson(round);
        else print(watchLines(round));
      };
      return watch(project, { ...options, onRound });
    });
    return undefined;
  },
});

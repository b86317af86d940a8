import { openProject } from '../../project/project';
import type { Line } from '../../report/lines';
import { check, checkAs, type CheckResult } from '../../tree/check';
import { defineCommand } from '../command';
import { ALL, CHANGED, RUNNING, withRunOptions } from '../tree-options';

export const command = defineCommand({
  summary: 'Run the recorded tests, and fail if a record is regressed or stale',
  args: '[NODE...]',
  options: {
    ...ALL,
    ...CHANGED,
    shard: { help: 'Run only this share of the recorded files', value: 'I/N' },
    ...RUNNING,
  },
  examples: ['spx check --all', 'spx check --changed --bail', 'spx check --shard 2/4 --json'],
  async run(invocation) {
    const project = await openProject(invocation.cwd);
    const share = invocation.options.shard;
    const shard = share === undefined ? undefined : (await import('../../tree/shards')).parseShard(share);
    if (invocation.json) {
      const result = await withRunOptions(invocation, (options) => check(project, { ...options, shard }));
      return { holds: result.ok, json: result, text: () => [] };
    }
    const { ok, lines } = await withRunOptions(invocation, (options) =>
      checkAs({ name: 'text', of: checkText }, project, { ...options, shard }),
    );
    return { holds: ok, json: {}, text: () => lines };
  },
});

async function checkText(result: CheckResult): Promise<{ ok: boolean; lines: Line[] }> {
  return { ok: result.ok, lines: (await import('../../report/text/runs')).checkLines(result) };
}

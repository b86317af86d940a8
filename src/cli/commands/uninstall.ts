import { HOSTS } from '../../guard/protected';
import { uninstall } from '../../guard/setup/parts';
import { findRoot } from '../../project/root';
import { setupLines } from '../../report/text/guard';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: "Remove spx's hooks and merge driver. Records, lists and receipts stay",
  options: {
    agent: { value: 'HOST', choices: HOSTS, multiple: true, help: "Remove only this agent's hooks" },
  },
  examples: ['spx uninstall', 'spx uninstall --agent codex'],
  async run({ cwd, options }) {
    // The config is not read, so that a broken one cannot keep anyone from leaving.
    const result = await uninstall({ root: findRoot(cwd), config: {} }, { agents: options.agent });
    return {
      holds: true,
      json: { ok: true, ...result },
      text: () => setupLines(result, 'Removed spx from', 'Nothing to remove.'),
    };
  },
});

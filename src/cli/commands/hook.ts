import { HOSTS, isHost } from '../../guard/protected';
import { respond } from '../../hook/respond';
import { usageError } from '../../project/errors';
import { readStdin } from '../../project/stdio';
import { defineCommand } from '../command';

/** Plain `spx hook HOST` does not get here: the bin hands it to a bundle of its own, which starts faster. */
export const command = defineCommand({
  summary: 'Answer one hook event of claude, codex or gemini, read from stdin. Agents call this',
  args: 'HOST',
  examples: [`echo '{"hook_event_name": "SessionStart"}' | spx hook claude`],
  async run({ args: [host = ''] }) {
    if (!isHost(host)) throw usageError(`there is no host "${host}"`, `Use one of: ${HOSTS.join(', ')}.`);
    const output = await respond(host, await readStdin());
    return { holds: true, json: output ?? {}, text: () => (output ? `${JSON.stringify(output)}\n` : '') };
  },
});

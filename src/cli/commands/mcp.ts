import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { usageError } from '../../project/errors';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: 'Serve the commands that an agent may use as MCP tools, over stdio',
  options: { root: { help: 'The project, for a client that starts servers elsewhere', value: 'FOLDER' } },
  examples: ['spx mcp', 'spx mcp --root ~/code/shop'],
  async run({ cwd, options: { root = '.' }, interruption }) {
    const folder = resolve(cwd, root);
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw usageError(`--root ${root} is not a folder`);
    (await import('../../mcp/server')).serve(folder, interruption());
    return undefined;
  },
});

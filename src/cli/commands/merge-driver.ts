import { resolve } from 'node:path';
import { mergeFile } from '../../audit/merge/driver';
import { usageError } from '../../project/errors';
import { STDERR } from '../../project/stdio';
import { defineCommand } from '../command';
import { print } from '../terminal';

export const command = defineCommand({
  summary: 'Merge a record, feature list, receipt or progress log. Git calls this after spx init',
  args: 'BASE OURS THEIRS MARKER_SIZE PATH',
  examples: ['spx merge-driver %O %A %B %L %P'],
  async run({ args: [base = '', ours = '', theirs = '', size = '', path = ''], cwd, json }) {
    if (!/^[1-9]\d{0,2}$/.test(size)) throw usageError(`MARKER_SIZE is a number such as 7, not "${size}"`);
    const files = { base: resolve(cwd, base), ours: resolve(cwd, ours), theirs: resolve(cwd, theirs) };
    const result = await mergeFile({ ...files, path, markerSize: Number(size) });
    if (!json)
      print(
        result.notes.map((note) => `spx: ${path}: ${note}`),
        STDERR,
      );
    // The command in the git config reads this word.
    return { holds: result.ok, json: result, text: () => [result.ok ? 'merged' : 'conflict'] };
  },
});

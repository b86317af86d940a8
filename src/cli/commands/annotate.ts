import { resolve } from 'node:path';
import { SpxError } from '../../project/errors';
import { readText } from '../../project/files';
import { tryGit } from '../../project/git';
import { findRoot } from '../../project/root';
import { checkAnnotations, githubOutput } from '../../report/annotations';
import { checkLines } from '../../report/text/runs';
import { parseShardResult } from '../../tree/merge-shards';
import { defineCommand } from '../command';

export const command = defineCommand({
  summary: "Print the JSON of one shard's check as text and GitHub annotations",
  args: 'FILE',
  examples: ['spx annotate .spx/shards/1.json'],
  async run({ args: [file = ''], cwd }) {
    const text = readText(resolve(cwd, file), file);
    if (text === undefined) {
      const hint = 'Write it with "spx check --shard 1/1 --json".';
      throw new SpxError('SPX_USAGE', 'does not exist', { file, hint });
    }
    const result = parseShardResult(text, file);
    const folder = tryGit(findRoot(cwd), ['rev-parse', '--show-prefix'])?.slice(0, -1) || '.';
    const annotations = checkAnnotations(result);
    // Like `status`, it only shows things.
    return {
      holds: true,
      json: { ok: result.ok, annotations },
      text: () => githubOutput(checkLines(result), annotations, folder),
    };
  },
});

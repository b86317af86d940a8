import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { audit } from '../../audit/audit';
import { usageError } from '../../project/errors';
import { findRoot } from '../../project/root';
import { auditAnnotations, githubOutput } from '../../report/annotations';
import { auditMarkdown } from '../../report/audit';
import { auditLines } from '../../report/text/audit';
import { defineCommand } from '../command';
import { fromHere, LIST_OPTION } from '../feature/common';

export const command = defineCommand({
  summary: "Judge a branch's claims against the branch that it will be merged into",
  options: {
    base: { value: 'REF', help: 'That branch or commit. Required' },
    accept: { help: 'Pass removed or reworded entries, dropped tests or cases, and loosened config' },
    'new-only': { help: 'Run only the checks of the features that this branch passed or changed' },
    ...LIST_OPTION,
    format: {
      value: 'FORMAT',
      choices: ['text', 'json', 'md', 'github'],
      help: 'github adds annotations to the text',
    },
    summary: { value: 'FILE', help: 'Also append the Markdown to this file' },
  },
  examples: [
    'spx audit --base origin/main',
    'spx audit --base main --accept',
    'spx audit --base origin/main --format github --summary "$GITHUB_STEP_SUMMARY"',
  ],
  async run({ cwd, options, interruption }) {
    const { base, accept, format = 'text', summary } = options;
    if (!base) throw usageError('spx audit needs --base REF', 'For example: spx audit --base origin/main');
    const list = options.list === undefined ? undefined : fromHere(cwd, options.list);
    const result = await audit(
      { root: findRoot(cwd) },
      { base, accept, list, cwd, newOnly: options['new-only'], signal: interruption() },
    );
    if (summary !== undefined) appendFileSync(resolve(cwd, summary), `${auditMarkdown(result)}\n`);
    const renderers = {
      text: () => auditLines(result),
      json: () => `${JSON.stringify(result)}\n`,
      md: () => auditMarkdown(result),
      github: () => githubOutput(auditLines(result), auditAnnotations(result), result.folder),
    };
    return { holds: result.ok, json: result, text: renderers[format] };
  },
});

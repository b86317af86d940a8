import { basename, extname } from 'node:path';
import { saveOutput } from '../../features/evidence/outputs';
import { usageError } from '../../project/errors';
import { openProject } from '../../project/project';
import { findRoot } from '../../project/root';
import { headline } from '../../report/claim';
import type { Line } from '../../report/lines';
import { renderReport, REPORT_FORMATS, type ReportFormat } from '../../report/render';
import { mergedReport, projectReport } from '../../report/report';
import { checkLines } from '../../report/text/runs';
import { mergeShardFiles } from '../../tree/merge-shards';
import { defineCommand } from '../command';

const BY_EXTENSION: Record<string, ReportFormat> = {
  '.html': 'html',
  '.htm': 'html',
  '.xml': 'junit',
  '.json': 'json',
};

export const command = defineCommand({
  summary: 'Report what is proven and what is not, or join the results of shards',
  args: '[FILE...]',
  options: {
    format: { help: 'Default: by the extension of --out, else md', value: 'FORMAT', choices: REPORT_FORMATS },
    out: { help: 'Write the report to this file', value: 'FILE' },
    merge: { help: 'Report on the FILEs, which are the JSON of all shards of one check' },
  },
  examples: [
    'spx report --out spx-report.html',
    'spx report --format junit --out spx-report.xml',
    'spx report --merge spx-shard-*.json --format md',
  ],
  async run({ args: files, options: { format, out, merge }, cwd, json }) {
    if (merge && files.length === 0)
      throw usageError('--merge needs the files of the shards', 'Usage: spx report --merge FILE...');
    if (!merge && files.length > 0)
      throw usageError(
        `unexpected argument "${files[0]}"`,
        'Use --out FILE to write a report, or --merge FILE... for shards.',
      );
    if (json && out === undefined && (format ?? 'json') !== 'json')
      throw usageError(`--json and --format ${format} both want stdout`, 'Add --out FILE, or leave one out.');

    const merged = merge ? mergeShardFiles(files, cwd) : undefined;
    const root = findRoot(cwd);
    const report = merged
      ? mergedReport(merged, basename(root))
      : await projectReport(await openProject(cwd));
    const findings = (): Line[] => (merged ? checkLines(merged) : [headline(report.summary)]);
    // Like `status`, a report that runs nothing only shows things.
    const reply = { holds: !merged || report.ok, json: report };

    if (out !== undefined) {
      const chosen = format ?? BY_EXTENSION[extname(out).toLowerCase()] ?? 'md';
      saveOutput(root, cwd, out, await renderReport(report, chosen, { root }));
      return { ...reply, text: () => [`Wrote ${out}`, ...findings()] };
    }
    if (json || (merged && !format)) return { ...reply, text: findings };
    const document = await renderReport(report, format ?? 'md', { root });
    return { ...reply, text: () => document };
  },
});

/** `npm run bench [SUITE...]` runs the suites in `bench/suites/` and prints a Markdown table for each. */
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename } from 'node:path';
import type { Row, Suite } from './support/measure.mts';

function format({ work, against, ms, againstMs, target }: Row): string {
  const ratio = ms / againstMs;
  const goal = target === undefined ? '' : `${target.toFixed(2)}${ratio > target ? ' (missed)' : ''}`;
  return `| ${work} | ${ms.toFixed(0)} | ${against} | ${againstMs.toFixed(0)} | ${ratio.toFixed(2)} | ${goal} |`;
}

const asked = process.argv.slice(2);
const all = readdirSync(new URL('suites', import.meta.url)).map((file) => basename(file, '.mts'));

console.log(
  `Node ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} x ${cpus()[0]?.model}`,
);
for (const name of asked.length > 0 ? asked : all) {
  const { suite } = (await import(`./suites/${name}.mts`)) as { suite: Suite };
  console.log(`\n### ${name}\n\n| Work | ms | Against | ms | Ratio | Goal |\n|---|--:|---|--:|--:|--:|`);
  for (const row of await suite()) console.log(format(row));
}

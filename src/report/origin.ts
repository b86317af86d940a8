import type { Kind } from './claim';
import { count } from './lines';
import type { Report } from './model';

/** Where a report's knowledge comes from, which a reader needs in order to weigh it. */
export function originOf({ merged, commit, generatedAt }: Report): string {
  const how = merged
    ? `The recorded tests were checked in ${count(merged.shards, 'shard')}`
    : 'Nothing was run for this report. It shows the evidence in the working tree';
  const time = `${generatedAt.slice(0, 10)} ${generatedAt.slice(11, 16)} UTC`;
  return `${how}${commit ? ` on commit ${commit.slice(0, 7)}` : ''}, ${time}.`;
}

/** The file that each kind of claim is listed in, where there is one. */
export function sourcesOf({ features, scenarios }: Report): Partial<Record<Kind, string>> {
  return { features: features?.list, scenarios: scenarios?.suite };
}

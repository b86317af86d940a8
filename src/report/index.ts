export { type MergedResult, mergeShardFiles } from '../tree/merge-shards';
export type { Tally, Verdict } from './claim';
export type { Report } from './model';
export { renderReport, type ReportFormat } from './render';
export { mergedReport, projectReport } from './report';

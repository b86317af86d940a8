import type { Listing } from '../project/listing';
import { TEST_NAME } from '../runners/names';

/** Prose, and what spx or an agent writes about the code. Recording a pass must not outdate it. */
const ABOUT_THE_CODE =
  /\.(md|log)$|\.receipts\/|(^|\/)(\.(claude|codex|gemini|github)|screenshots)\/|(^|\/)(test-record\.yaml|(tests|feature_list|features|prd)\.json|(claude-)?progress\.txt|spx-(report|shard)[^/]*)$/;

/** A build runs native programs that no recorder sees, so any other file of the project counts. */
export function buildSources(listing: Listing, featureList: string): string[] {
  return listing
    .projectFiles()
    .filter((file) => file !== featureList && !ABOUT_THE_CODE.test(file) && !TEST_NAME.test(file));
}

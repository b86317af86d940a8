/**
 * Storing a result takes a reading of the code and a rewrite of the list. Doing that for each quick check of a
 * long list would make the time grow with the square of its length, so there the results are stored in batches.
 * A kill loses at most the batch under way, whose entries stay as they were.
 */
import type { Project } from '../project/project';
import { type Code, codeReader, codeSeen, withUnknown } from './evidence/code';
import type { FeatureList } from './list/model';
import { type Outcome, storeOutcomes } from './outcome';

/** In a list of up to this many entries, each result is stored at once. */
const BATCHES_PER_LIST = 25;
/** A check that ends this long after its batch began closes it. */
const BATCH_MS = 2000;

/** Called once a result is stored, with the files that were edited while its batch ran. */
type OnStored = (altered: string[]) => void;

export interface Batch {
  /** Call it before each check. */
  begin(): void;
  add(outcome: Outcome, onStored: OnStored): void;
  /** Stores what is waiting. */
  flush(): void;
}

export async function openBatch(project: Project, list: FeatureList): Promise<Batch> {
  const readCode = await codeReader(project, list.file);
  const size = Math.ceil(list.features.length / BATCHES_PER_LIST);
  const waiting: { outcome: Outcome; onStored: OnStored }[] = [];
  let before: Code | undefined;
  let begunAt = 0;

  function flush(): void {
    if (!before || waiting.length === 0) return;
    const results = waiting.splice(0);
    const after = readCode();
    const { code, altered } = codeSeen(before, after);
    before = after;
    // Only the first check is known to have begun before those edits.
    const later = withUnknown(code, altered);
    const outcomes = results.map(({ outcome }, i) => ({ ...outcome, code: i === 0 ? code : later }));
    storeOutcomes(project.root, list.file, outcomes);
    for (const { onStored } of results) onStored(altered);
  }

  return {
    begin() {
      before ??= readCode();
      if (waiting.length === 0) begunAt = Date.now();
    },
    add(outcome, onStored) {
      if (waiting.push({ outcome, onStored }) >= size || Date.now() - begunAt >= BATCH_MS) flush();
    },
    flush,
  };
}

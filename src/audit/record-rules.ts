/** What a branch did to the recorded tests. Pure. */
import { groupBy } from '../project/collections';
import { type RecordedTest, sameBlob } from '../tree/record-format';
import type { Judgement } from './findings';

/** One test file as a record has it. */
export interface Claimed {
  /** Relative to the root. */
  file: string;
  /** The record that names it. */
  record: string;
  entry: RecordedTest;
  /** The id of the file's content. `undefined` if it is gone, or is no test under the config. */
  blob: string | undefined;
}

/** A recorded test that the base has not seen pass as it now stands. */
export interface Suspect {
  test: Claimed;
  /** The cases that the base recorded for it. */
  casesBefore: number;
}

export interface RecordsJudgement extends Judgement {
  suspects: Suspect[];
}

export interface Moves {
  /** Where git takes a file to have moved. It is asked only about files that are missing. */
  renamed: (file: string) => string | undefined;
  /** Why a test of the base is no longer checked. */
  whyGone: (file: string) => string;
}

export function judgeTests(
  before: readonly Claimed[],
  after: readonly Claimed[],
  moves: Moves,
): RecordsJudgement {
  const judgement: RecordsJudgement = { violations: [], review: [], suspects: [] };
  const { violations, review, suspects } = judgement;
  const present = new Map(after.map((test) => [test.file, test]));
  const known = new Set(before.map(({ file }) => file));
  const newcomers = new Set(after.filter(({ file, blob }) => blob !== undefined && !known.has(file)));
  const byContent = groupBy(newcomers, ({ blob }) => blob);
  const successorOf = (old: Claimed): Claimed | undefined => {
    const same = present.get(old.file);
    if (same?.blob !== undefined) return same;
    const copy = byContent.get(old.blob)?.find((test) => newcomers.has(test));
    const moved = copy ?? (newcomers.size > 0 ? present.get(moves.renamed(old.file) ?? '') : undefined);
    // Each new file stands in for one old file at most.
    return moved && newcomers.delete(moved) ? moved : undefined;
  };

  for (const old of before) {
    // What was already gone in the base is not this branch's doing, until it takes the entry out.
    if (old.blob === undefined && present.has(old.file) && present.get(old.file)?.blob === undefined)
      continue;
    const test = successorOf(old);
    if (!test) {
      const message = `The recorded test ${old.file} ${moves.whyGone(old.file)}.`;
      violations.push({ rule: 'test-dropped', file: old.record, message });
      continue;
    }
    const { file, entry } = test;
    const casesBefore = old.entry.cases ?? 0;
    if ((entry.cases ?? 0) < casesBefore) {
      const message = `${file} had ${casesBefore} recorded, and now has ${entry.cases ?? 'no count of its'} cases.`;
      violations.push({ rule: 'case-dropped', file: test.record, message });
    }
    if (old.entry.blob !== undefined && entry.blob === undefined) {
      const message = `The entry of ${file} lost its blob, so an edit to the test would go unnoticed.`;
      violations.push({ rule: 'test-dropped', file: test.record, message });
    }
    const isEdited = test.blob !== old.blob;
    const changes = [
      ...(file === old.file ? [] : [`moved from ${old.file}`]),
      ...(isEdited ? ['edited'] : []),
    ];
    if (changes.length > 0)
      review.push({ file, message: `This recorded test was ${changes.join(' and ')}.` });
    if (changes.length > 0 || !claimsTheSame(old.entry, entry)) suspects.push({ test, casesBefore });
  }
  for (const test of newcomers) suspects.push({ test, casesBefore: 0 });
  return judgement;
}

function claimsTheSame(a: RecordedTest, b: RecordedTest): boolean {
  const hasSameBlob = a.blob === b.blob || sameBlob(a.blob, b.blob);
  return hasSameBlob && a.cases === b.cases && a.passed_at === b.passed_at;
}

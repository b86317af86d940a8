/** Merges a record by test file and by child. Pure. */
import { isSameValue } from '../../features/list/criteria';
import { compareText } from '../../project/paths';
import { compareNodeNames } from '../../tree/discover';
import {
  formatRecord,
  type RecordedChild,
  type RecordedTest,
  type TestRecord,
} from '../../tree/record-format';
import { later, mapVersions, type Merged, type Side, type Versions, winner } from './sides';

/** The id of no record. A parent that holds it is Stale until it is recorded again. */
export const UNVERIFIED = '0'.repeat(40);

export function mergeRecords(records: Versions<TestRecord>): Merged {
  const tests = mapVersions(records, (record) => new Map(record.tests.map((test) => [test.file, test])));
  const files = [...new Set([...tests.ours.keys(), ...tests.theirs.keys()])].sort(compareText);
  const entries = files.map((file) => {
    const versions = mapVersions(tests, (byFile) => byFile.get(file));
    return { file, versions, side: testWinner(versions) };
  });
  const claimsDiffer = entries.some(
    ({ versions }) => !isSameValue(claimOf(versions.ours), claimOf(versions.theirs)),
  );
  const descendants = mergeChildren(records, claimsDiffer);
  const text = (preferred: Side): string =>
    formatRecord({
      tests: entries.flatMap(({ versions, side }) => versions[side ?? preferred] ?? []),
      descendants,
    });

  const notes = entries.flatMap(({ file, side }) => (side ? [] : `both sides changed the entry of ${file}.`));
  if (notes.length > 0) notes.push('Settle the test files, then mend it with: spx record --all --changed');
  else if (descendants.some((child) => child.record_blob === UNVERIFIED))
    notes.push('both sides recorded it, so it is Stale until: spx record --all --changed');
  return { ours: text('ours'), theirs: text('theirs'), notes };
}

/** What an entry claims, apart from when. */
function claimOf(test: RecordedTest | undefined): unknown {
  return test && [test.blob, test.cases];
}

function testWinner(versions: Versions<RecordedTest | undefined>): Side | undefined {
  const { ours, theirs } = versions;
  if (isSameValue(claimOf(ours), claimOf(theirs))) return later(ours?.passed_at, theirs?.passed_at);
  return winner(mapVersions(versions, claimOf));
}

/**
 * Taking each child's id from the side that changed it would claim that the parent was recorded over a
 * combination that nobody ran. So the children keep their names, and those that changed lose their ids.
 */
function mergeChildren(records: Versions<TestRecord>, testsDiffer: boolean): RecordedChild[] {
  const { base, ours, theirs } = mapVersions(
    records,
    ({ descendants }) => new Map(descendants.map((child) => [child.path, child.record_blob])),
  );
  const names = [...new Set([...ours.keys(), ...theirs.keys()])].sort(compareNodeNames);
  const differs = (name: string): boolean => ours.get(name) !== theirs.get(name);
  const kept = names.filter((name) => !base?.has(name) || (ours.has(name) && theirs.has(name)));
  const voidsAll = !kept.some(differs) && (testsDiffer || names.some(differs));
  return kept.map((path) => ({
    path,
    record_blob: voidsAll || differs(path) ? UNVERIFIED : (ours.get(path) as string),
  }));
}

/** What an agent may do by hand to each protected file other than the feature list. Pure. */
import { isDeepStrictEqual } from 'node:util';
import { parseReceipt } from '../../features/evidence/receipt';
import { parseYaml } from '../../project/yaml';
import { parseRecord } from '../../tree/record-file';
import { formatRecord } from '../../tree/record-format';
import type { Kind, Text } from '../protected';
import { attempt } from './attempt';
import { withLf } from './claim-values';
import { weakenedHookKeys } from './hook-entries';
import type { Change, Objection } from './objection';
import { handsOff } from './wording';

export function judgeFile(kind: Exclude<Kind, 'list'>, change: Change): Objection[] {
  return isHarmless(kind, change) ? [] : [handsOff(kind, change.file)];
}

function isHarmless(kind: Exclude<Kind, 'list'>, { file, before, after }: Change): boolean {
  const readAlike = (read: (text: string) => unknown): boolean => {
    const [earlier, later] = [before, after].map((text) =>
      text === null ? undefined : attempt(() => read(text)),
    );
    return earlier !== undefined && isDeepStrictEqual(earlier, later);
  };
  if (before === after) return true;
  switch (kind) {
    case 'hooks':
      return weakenedHookKeys(before, after).length === 0;
    case 'view':
      return after === null;
    // A formatter may pass over these. A record's very bytes are hashed into its parent.
    case 'config':
      return readAlike((text) => parseYaml(text, file, 'typed').value ?? {});
    case 'receipt':
      return readAlike(parseReceipt);
    case 'scenario':
      return readAlike((text) => parseYaml(text, file, 'typed').value);
    default:
      return false;
  }
}

/** The test files of a record that a later version lacks, or has with fewer cases. */
export function droppedTests({ file, before, after }: Change): string[] {
  const testsOf = (text: Text): Map<string, number> => {
    const record = text === null ? undefined : attempt(() => parseRecord(text, file));
    return new Map(record?.tests.map((test) => [test.file, test.cases ?? 0]));
  };
  const kept = testsOf(after);
  return [...testsOf(before)].filter(([test, cases]) => (kept.get(test) ?? -1) < cases).map(([test]) => test);
}

export function isInWrittenForm(file: string, text: Text): boolean {
  return text !== null && attempt(() => formatRecord(parseRecord(text, file))) === withLf(text);
}

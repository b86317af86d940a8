/** What an agent may do to the feature list as a file. The rules for each entry are in features/rules. Pure. */
import type { Feature, FeatureList } from '../../features/list/model';
import { NOT_A_LIST, parseList } from '../../features/list/parse';
import { type EntryVerdict, type Finding, judgeChange } from '../../features/rules/judge';
import { SpxError } from '../../project/errors';
import type { Text } from '../protected';
import type { Change, Objection } from './objection';

export interface ListContext<Proof> {
  /** The project's list before the change. A new file must not take its place. */
  active: string | undefined;
  /** The last version that could be read. It stands in for a `before` that cannot. */
  sound: Text;
  /** The list in the last commit. `undefined` outside git, where every entry counts as committed. */
  committed: Text | undefined;
  evidence: (feature: Feature) => Finding<Proof>;
}

export type ListJudgement<Proof> =
  | { refusedWhole: Objection }
  | { before: FeatureList | undefined; after: FeatureList | undefined; verdicts: EntryVerdict<Proof>[] };

/** The list, the reason why the text is none, or `undefined` for no file. */
export function readAsList(file: string, text: Text): FeatureList | SpxError | undefined {
  try {
    return text === null ? undefined : parseList(text, file);
  } catch (error) {
    if (error instanceof SpxError) return error;
    throw error;
  }
}

export function listIn(file: string, text: Text): FeatureList | undefined {
  const list = readAsList(file, text);
  return list instanceof SpxError ? undefined : list;
}

export function judgeList<Proof>(change: Change, context: ListContext<Proof>): ListJudgement<Proof> {
  const { file } = change;
  const refuse = (reason: string, instead: string): ListJudgement<Proof> => ({
    refusedWhole: { file, reason, instead },
  });
  const found = readAsList(file, change.before);
  const after = readAsList(file, change.after);
  const committed = listIn(file, context.committed ?? null);
  const wasBroken = found instanceof SpxError && found.code !== NOT_A_LIST;
  const before = found instanceof SpxError ? (listIn(file, context.sound) ?? committed) : found;
  const nothingToJudge = { before, after: undefined, verdicts: [] };

  if (after && !found && context.active !== undefined && context.active !== file) {
    return refuse(`${file} would take the place of the feature list ${context.active}.`, 'Use another name.');
  }
  if (!after) {
    if (!before) return nothingToJudge;
    return refuse(`${file} is the feature list, which only a person may remove.`, 'Keep it where it is.');
  }
  if (after instanceof SpxError) {
    // A broken list can be mended step by step, and JSON of another kind is none of the guard's business.
    if (wasBroken || (!before && (found || after.code === NOT_A_LIST))) return nothingToJudge;
    return refuse(
      `The feature list would be unusable: ${after.message}.`,
      after.details.hint ?? 'Keep it valid.',
    );
  }
  // With nothing to compare with, a mended list may keep as many passes as the broken text had.
  if (wasBroken && !before && passWords(change.after) <= passWords(change.before)) return nothingToJudge;
  const verdicts = judgeChange({
    before,
    after,
    committed: context.committed === undefined ? before : committed,
    evidence: context.evidence,
  });
  return { before, after, verdicts };
}

function passWords(text: Text): number {
  return text?.match(/:\s*(true|["']?(pass\w*|done|complete\w*|verified))\b/gi)?.length ?? 0;
}

export function objectionsIn(file: string, judgement: ListJudgement<unknown>): Objection[] {
  if ('refusedWhole' in judgement) return [judgement.refusedWhole];
  return judgement.verdicts.flatMap(({ refusals }) =>
    refusals.map(({ reason, instead }) => ({ file, reason, instead })),
  );
}

/** The evidence for a list that cannot be read. */
export const NO_EVIDENCE = (): Finding<never> => ({
  ok: false,
  reason: 'it has no evidence',
  instead: 'Run "spx feature verify ID".',
});

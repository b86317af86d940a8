/** Decides what a protected file should hold, given an agent's steps in it. Writes nothing. */
import { applyEdits, modify } from 'jsonc-parser';
import type { Proof } from '../../features/evidence/screenshots';
import type { Feature } from '../../features/list/model';
import { putBack } from '../../features/rules/put-back';
import type { Kind, Text } from '../protected';
import { differingKeys, excusing } from '../rules/claim-values';
import { droppedTests, isInWrittenForm, judgeFile } from '../rules/files';
import { parseSettings, spxEntries, weakenedHookKeys } from '../rules/hook-entries';
import { judgeList, type ListContext, type ListJudgement, objectionsIn } from '../rules/list';
import type { Objection } from '../rules/objection';
import type { Step } from './baseline';
import type { GitContent } from './git-content';

export interface Mending {
  text: Text;
  objections: Objection[];
  /** New passes that have their evidence, and still need their stamps and receipt. */
  passes: { feature: Feature; proof: Proof }[];
}

/** `steps` are the agent's, oldest first. spx may have written between and after them, up to `current`. */
export function mendFile(
  kind: Exclude<Kind, 'list'>,
  steps: readonly Step[],
  current: Text,
  git: GitContent | undefined,
): Mending {
  for (const step of steps) {
    const objections = judgeFile(kind, step);
    if (objections.length === 0 || (git && isGitsWork(step, git))) continue;
    const before = git ? git.withoutAgent(step) : step.before;
    if (current === before || isSuperseded(kind, step, current)) continue;
    return { text: kind === 'hooks' ? withHooksOf(before, current) : before, objections, passes: [] };
  }
  return { text: current, objections: [], passes: [] };
}

function isGitsWork(step: Step, git: GitContent): boolean {
  const { file, before, after } = step;
  if (git.wroteWhole(step)) return true;
  // A merge of records in spx's own form is in that form too.
  if (isInWrittenForm(file, before) && !isInWrittenForm(file, after)) return false;
  const keys = differingKeys(git.claims(file, before), git.claims(file, after));
  return keys.length > 0 && keys.every((key) => git.broughtClaim(file, after, key));
}

/** Whether a later write by spx left nothing of the step. */
function isSuperseded(kind: Kind, step: Step, current: Text): boolean {
  if (current === step.after) return false;
  // Recording runs every test that the record names, so all that a forgery can leave behind is a gap.
  if (kind === 'record') return droppedTests({ ...step, after: current }).length === 0;
  return kind === 'receipt' || (kind === 'scenario' && step.after === null);
}

/** Other settings stay as the agent left them, unless it replaced the file outright. */
function withHooksOf(before: Text, current: Text): Text {
  const earlier = parseSettings(before);
  const isGutted = spxEntries(earlier).length > 0 && spxEntries(parseSettings(current)).length === 0;
  if (current === null || !earlier || !parseSettings(current) || isGutted) return before;
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const mended = weakenedHookKeys(before, current).reduce(
    (text, key) => applyEdits(text, modify(text, [key], earlier[key], { formattingOptions })),
    current,
  );
  return JSON.stringify(parseSettings(mended)) === JSON.stringify(earlier) ? before : mended;
}

/** `undefined` as a proof stands for a pass that needs nothing more, such as one with a new receipt. */
export function mendList(
  steps: readonly Step[],
  current: Text,
  git: GitContent | undefined,
  context: ListContext<Proof | undefined>,
): Mending {
  const mending: Mending = { text: current, objections: [], passes: [] };
  // Latest first, so that an entry ends up as it was before the first step that spoiled it.
  for (const step of steps.toReversed()) {
    if (git?.wroteWhole(step)) continue;
    const { file } = step;
    const judgeUpTo = (after: Text): ListJudgement<Proof | undefined> => {
      const judgement = judgeList({ ...step, after }, context);
      return git ? excusing(judgement, (key) => git.broughtClaim(file, after, key)) : judgement;
    };

    const judged = judgeUpTo(step.after);
    if ('refusedWhole' in judged) {
      mending.objections.unshift(judged.refusedWhole);
      mending.text = git ? git.withoutAgent(step) : step.before;
      continue;
    }
    for (const { after: feature, proof } of judged.verdicts)
      if (feature && proof) mending.passes.push({ feature, proof });

    // What spx did later to a spoiled entry rested on the forgery, so that entry is judged all the way to now.
    const spoiled = new Set(
      judged.verdicts.filter(({ refusals }) => refusals.length > 0).map(({ id }) => id),
    );
    const now = mending.text === step.after ? judged : judgeUpTo(mending.text);
    if ('refusedWhole' in now || !now.after) continue;
    const verdicts = now.verdicts.filter(({ id }) => spoiled.has(id));
    mending.objections.unshift(...objectionsIn(file, { ...now, verdicts }));
    const lost = verdicts.filter(({ after }) => !after).length;
    // A list that was replaced outright comes back whole, with all that stood around its entries.
    if (lost > 0 && now.after.features.length === 0) mending.text = step.before;
    // Counts that a merge left wrong are not mended here, as git would then find the file changed under it.
    else if (spoiled.size > 0 || !git?.isActive) mending.text = putBack(now.before, now.after, verdicts);
  }
  return mending;
}

/** Finds the lists of a branch and judges each against the list of the base, wherever that was. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseReceipt, type Receipt, receiptFile, receiptReader } from '../features/evidence/receipt';
import { entriesNode, withRightCounts } from '../features/list/edit';
import { readList } from '../features/list/load';
import type { Feature, FeatureList } from '../features/list/model';
import { NOT_A_LIST } from '../features/list/parse';
import { locateList } from '../features/locate';
import { remember } from '../project/collections';
import { errorCode, SpxError } from '../project/errors';
import type { Project } from '../project/project';
import type { Base } from './base';
import type { Judgement, Place, Remark } from './findings';
import { claimsPass, judgeEntries, type ListJudgement } from './list-rules';
import { receiptProver } from './receipts';

/** An entry that claims a pass. */
export interface Claim {
  feature: Feature;
  place: () => Place;
  /** The branch made it, renewed it, or changed its terms. */
  isTouched: boolean;
}

export interface ListsJudgement extends Judgement {
  /** The ids of the new passes whose receipts hold. */
  proven: string[];
  /** Without those that are refused already. */
  claims: Claim[];
}

export function judgeLists(project: Project, base: Base, named: string | undefined): ListsJudgement {
  const { root } = project;
  const active = locateList(project, { list: named });
  const current = listAt(root, active);
  if (named !== undefined && !current && !base.list) {
    throw new SpxError('SPX_NO_FEATURE_LIST', 'is no feature list, here or in the base', { file: active });
  }
  const former = base.list?.file;
  // A list that another has displaced is still read by whoever knows it under its old name.
  const displaced = former === active ? undefined : listAt(root, former);
  const lists = displaced ? [displaced, ...(current ? [current] : [])] : [current];
  const parts = lists.map((list) => judgeList(root, base, list));
  const judgement: ListsJudgement = {
    violations: parts.flatMap(({ violations }) => violations),
    review: parts.flatMap(({ review }) => review),
    proven: [...new Set(parts.flatMap(({ proven }) => proven))],
    claims: parts.flatMap(({ claims }) => claims),
  };
  if (displaced) {
    const message = `spx no longer reads this feature list${active ? `, but ${active}` : ''}.`;
    judgement.violations.unshift({ rule: 'config-loosened', file: displaced.file, message });
  } else if (current && former !== undefined && former !== active) {
    judgement.review.unshift({ file: current.file, message: `The feature list moved here from ${former}.` });
  }
  return judgement;
}

/** A list that is broken is an error. JSON of another kind is no list. */
function listAt(root: string, file: string | undefined): FeatureList | undefined {
  try {
    return file !== undefined && existsSync(join(root, file)) ? readList(root, file) : undefined;
  } catch (error) {
    if (errorCode(error) === NOT_A_LIST) return undefined;
    throw error;
  }
}

function judgeList(root: string, base: Base, after: FeatureList | undefined): ListsJudgement {
  const receiptAfter = after ? remembering(receiptReader(root, after.file)) : (): undefined => undefined;
  const placeOf = placeFinder(after);
  const { violations, review, proven, touched } = judgeEntries({
    before: base.list,
    after,
    receiptBefore: baseReceipts(base),
    receiptAfter,
    prove: receiptProver(root, (after ?? base.list) as FeatureList, receiptAfter),
    placeOf,
  });
  review.push(...proven.flatMap((pass) => pictureRemark(root, pass, placeOf)));
  if (after && after.text !== base.list?.text && withRightCounts(after).text !== after.text) {
    const message =
      'Its counts do not match its entries. The next change that spx makes to it corrects them.';
    review.push({ file: after.file, message });
  }
  const refused = new Set(violations.flatMap(({ rule, id }) => (rule === 'unproven-pass' ? id : [])));
  const claims = (after?.features ?? [])
    .filter((feature) => claimsPass(feature) && !refused.has(feature.id))
    .map((feature) => ({ feature, place: () => placeOf(feature), isTouched: touched.has(feature) }));
  return { violations, review, proven: proven.map(({ feature }) => feature.id), claims };
}

function pictureRemark(
  root: string,
  { feature, receipt }: ListJudgement['proven'][number],
  placeOf: (feature: Feature) => Place,
): Remark[] {
  if (receipt.kind !== 'screenshot' || !receipt.screenshot) return [];
  const { file } = receipt.screenshot;
  const remark = existsSync(join(root, file))
    ? 'Only a look can confirm it'
    : 'Git ignores it, so nobody else can see it';
  return [{ ...placeOf(feature), message: `${feature.id} passed on ${file}. ${remark}.` }];
}

function baseReceipts({ files, list }: Base): (id: string) => Receipt | undefined {
  if (!list) return () => undefined;
  const texts = files.readAll(list.features.map(({ id }) => receiptFile(list.file, id)));
  return (id) => {
    const receipt = parseReceipt(texts.get(receiptFile(list.file, id)) ?? 'null');
    return receipt?.id === id ? receipt : undefined;
  };
}

function remembering(read: (id: string) => Receipt | undefined): typeof read {
  const known = new Map<string, Receipt | undefined>();
  return (id) => remember(known, id, () => read(id));
}

/** Works out the lines of all entries in one pass, and only once one is asked for. */
function placeFinder(list: FeatureList | undefined): (feature: Feature) => Place {
  let lines: number[] | undefined;
  const findLines = (of: FeatureList): number[] => {
    let [line, at] = [1, 0];
    return (entriesNode(of).children ?? []).map(({ offset }) => {
      line += of.text.slice(at, offset).split('\n').length - 1;
      at = offset;
      return line;
    });
  };
  return ({ id, index }) => ({
    file: list?.file ?? '',
    line: list && (lines ??= findLines(list))[index],
    id,
  });
}

/** A protected file as separate claims, so that each can be traced to the commit that it came from. Pure. */
import { criteriaDigest, OUTCOME_KEYS } from '../../features/list/criteria';
import { parseRecord } from '../../tree/record-file';
import type { Kind, Text } from '../protected';
import { attempt } from './attempt';
import { listIn, type ListJudgement } from './list';

export type Claims = ReadonlyMap<string, string>;

/** The key for a file as a whole. */
const WHOLE = '';

const passKey = (id: string): string => `pass ${id}`;
const termsKey = (id: string): string => `terms ${id}`;

export function claimsIn(kind: Kind | undefined, file: string, text: Text): Claims {
  if (text === null) return new Map();
  const list = kind === 'list' ? listIn(file, text) : undefined;
  const record = kind === 'record' ? attempt(() => parseRecord(text, file)) : undefined;
  const claims = new Map([[WHOLE, list || record ? 'readable' : withLf(text)]]);
  for (const feature of list?.features ?? []) {
    claims.set(passKey(feature.id), JSON.stringify(OUTCOME_KEYS.map((key) => feature.fields[key])));
    claims.set(termsKey(feature.id), criteriaDigest(feature));
  }
  for (const test of record?.tests ?? [])
    claims.set(`test ${test.file}`, [test.passed_at, test.blob, test.cases].join());
  for (const child of record?.descendants ?? []) claims.set(`child ${child.path}`, child.record_blob);
  return claims;
}

export function differingKeys(a: Claims, b: Claims): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((key) => a.get(key) !== b.get(key));
}

/** git stores LF, whatever it checks out. */
export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** A judgement without the refusals of claims that came from git. Such a pass needs no stamps either. */
export function excusing<Proof>(
  judgement: ListJudgement<Proof>,
  isBrought: (key: string) => boolean,
): ListJudgement<Proof> {
  if ('refusedWhole' in judgement) return judgement;
  const verdicts = judgement.verdicts.map((verdict) => {
    const { id } = verdict.after ?? verdict;
    const refusals = verdict.refusals.filter(
      ({ rule }) => !isBrought(rule === 'unproven-pass' ? passKey(id) : termsKey(id)),
    );
    return {
      ...verdict,
      refusals,
      proof: verdict.proof && !isBrought(passKey(id)) ? verdict.proof : undefined,
    };
  });
  return { ...judgement, verdicts };
}

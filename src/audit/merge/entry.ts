/** Merges one entry of a feature list, field by field. Pure. */
import { criteriaDigest, isSameValue, OUTCOME_KEYS, STAMP_KEYS } from '../../features/list/criteria';
import { type Fields, own } from '../../features/list/model';
import { keysClaimingPass, STATUS_KEYS } from '../../features/list/vocabulary';
import { later, mapVersions, type Side, type Versions, winner } from './sides';

/** The keys to take from their entry into ours, or why the two cannot be joined. */
export function mergeEntry(entry: Versions<Fields>): { taken: string[] } | { conflict: string } {
  // A status and its stamps come from one side.
  const outcome = mapVersions(entry, (fields) => OUTCOME_KEYS.map((key) => fields[key]));
  const outcomeSide = winner(outcome) ?? laterOfSameStatus(entry);
  if (!outcomeSide) return { conflict: 'has another status on each side' };

  const taken: string[] = [];
  for (const key of keysOf(entry)) {
    const side = OUTCOME_KEYS.includes(key)
      ? outcomeSide
      : winner(mapVersions(entry, (fields) => own(fields, key)));
    if (!side) return { conflict: `has another ${JSON.stringify(key)} on each side` };
    if (side === 'theirs') taken.push(key);
  }

  const fields = Object.fromEntries(
    keysOf(entry)
      .map((key) => [key, own(entry[taken.includes(key) ? 'theirs' : 'ours'], key)] as const)
      .filter(([, value]) => value !== undefined),
  );
  const passesOtherWording =
    keysClaimingPass(fields).length > 0 &&
    criteriaDigest({ fields }) !== criteriaDigest({ fields: entry[outcomeSide] }) &&
    // A pass that neither side touched was already kept through the rewording, by whoever made that.
    !isSameValue(outcome[outcomeSide], outcome.base);
  return passesOtherWording ? { conflict: 'passed on one side and was reworded on the other' } : { taken };
}

function laterOfSameStatus({ ours, theirs }: Versions<Fields>): Side | undefined {
  const timeOf = (fields: Fields): unknown => STAMP_KEYS.time.map((key) => fields[key]).find(Boolean);
  const agree = STATUS_KEYS.every((key) => ours[key] === theirs[key]);
  return agree ? later(timeOf(ours), timeOf(theirs)) : undefined;
}

export function keysOf({ ours, theirs }: Versions<Fields>): string[] {
  return [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
}

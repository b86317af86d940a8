/** When to send an agent back, and when to give up. Pure. */

const RETURNS_WITHOUT_PROGRESS = 3;

export interface Hold {
  /** Since the last progress. */
  returns: number;
  /** The problems that it was first sent back for, less those that it has solved since. */
  awaited: string[];
  /** Problems that it was released from, and is not held for again. */
  released: string[];
}

export const NO_HOLD: Hold = { returns: 0, awaited: [], released: [] };

export type Ruling = 'stop' | 'return' | 'release';

/**
 * Progress is to solve an awaited problem. That can happen only so often, whatever else the agent breaks
 * or mends, so it cannot be sent back for ever. News is worth a return too, within the same limit.
 */
export function rule(
  hold: Hold,
  problems: readonly string[],
  hasNews: boolean,
): { ruling: Ruling; hold: Hold } {
  const [present, excused] = [new Set(problems), new Set(hold.released)];
  const released = hold.released.filter((key) => present.has(key));
  const open = problems.filter((key) => !excused.has(key));
  if (open.length === 0 && !hasNews) return { ruling: 'stop', hold: { ...NO_HOLD, released } };
  const awaited = hold.returns === 0 ? open : hold.awaited.filter((key) => present.has(key));
  const returns = awaited.length < hold.awaited.length ? 0 : hold.returns;
  if (returns >= RETURNS_WITHOUT_PROGRESS)
    return { ruling: 'release', hold: { ...NO_HOLD, released: [...problems] } };
  return { ruling: 'return', hold: { returns: returns + 1, awaited, released } };
}

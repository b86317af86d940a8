/** When to send an agent back, and when to give up. Pure. */

const RETURNS_WITHOUT_PROGRESS = 3;

export interface Hold {
  /** Since the last progress. */
  returns: number;
  /** The fewest problems that there have been since the agent was first sent back. */
  fewest?: number | undefined;
  /** Problems that it was released from, and is not held for again. */
  released: string[];
}

export type Ruling = 'stop' | 'return' | 'release';

/**
 * Only a new low in the number of problems is progress. That can happen only so often, whatever the agent
 * does, so it cannot be sent back for ever. News is worth a return too, and counts against the same limit.
 */
export function rule(
  hold: Hold,
  problems: readonly string[],
  hasNews: boolean,
): { ruling: Ruling; hold: Hold } {
  const released = hold.released.filter((key) => problems.includes(key));
  const open = problems.filter((key) => !released.includes(key)).length;
  if (open === 0 && !hasNews) return { ruling: 'stop', hold: { returns: 0, released } };
  const returns = open < (hold.fewest ?? Infinity) ? 0 : hold.returns;
  if (returns >= RETURNS_WITHOUT_PROGRESS)
    return { ruling: 'release', hold: { returns: 0, released: [...problems] } };
  return {
    ruling: 'return',
    hold: { returns: returns + 1, fewest: Math.min(open, hold.fewest ?? open), released },
  };
}

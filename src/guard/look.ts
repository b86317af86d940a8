import type { Review } from './after/review';
import { type Call, forgetCall, openCalls } from './calls';
import { hasEnded } from './jobs';
import { isUntouched, type Site } from './watch';

export interface Occasion {
  conversation: string;
  /** The agent can be told of what was put back. */
  reports?: boolean | undefined;
  /** The call that has just returned. */
  closing?: Call | undefined;
  /** No look came just before that call, so only a change's time can place it inside. */
  isTimed?: boolean | undefined;
  /** The agent has been idle, so a person has had time to edit. */
  followsPause?: boolean | undefined;
  /** When the turn that is now ending began. */
  endsTurnFrom?: number | undefined;
}

/** Settles whatever changed since the last look. The full look runs only if the quick one finds a change. */
export async function look(site: Site, occasion: Occasion, wide: boolean): Promise<Review | undefined> {
  const { conversation, closing, reports, endsTurnFrom } = occasion;
  const calls = openCalls(site).filter(({ id }) => id !== closing?.id);
  // Asked before the look, so that all that these jobs wrote is there to be seen.
  const ended = calls.filter(({ job }) => job && hasEnded(job));
  const isAwaited =
    reports && site.watch?.awaited.some((name) => name === conversation || name === closing?.id);
  // Where any folder can become a node, only the full look finds a record in a new one.
  const mayHaveNewNode = wide && closing !== undefined && site.watch?.scope.tree?.isSpec === false;
  const isQuiet =
    endsTurnFrom === undefined &&
    !isAwaited &&
    !mayHaveNewNode &&
    isUntouched(site, wide || calls.some(({ job }) => job));
  const review = isQuiet
    ? undefined
    : await (await import('./after/review')).review(site, { ...occasion, ended });
  for (const call of ended) forgetCall(site, call);
  return review;
}

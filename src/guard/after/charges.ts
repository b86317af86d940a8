/** Lays each step at an agent's door, keeps it as a suspicion, or lets it stand as a person's. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy, remember } from '../../project/collections';
import { isNumerous, kindOf } from '../protected';
import { droppedTests } from '../rules/files';
import type { Baseline, Step, Suspicion } from './baseline';
import { blame, type Scene } from './blame';
import type { GitPosition } from './git-history';
import type { Trace } from './trace';

export type Charge = Step & { conversation: string };

export interface Charges {
  /** An agent's steps, oldest first. */
  certain: Charge[];
  /** Steps that were still only suspected when the turn ended. */
  doubtful: Step[];
  /** Where git stood before the earliest of them. */
  since: GitPosition | undefined;
}

/** Updates `baseline.suspicions`. */
export function bringCharges(baseline: Baseline, scene: Scene, traces: ReadonlyMap<string, Trace>): Charges {
  const { closing, conversation, endsTurnFrom } = scene;
  const certain: Charge[] = [];
  const raised = new Map<string, Suspicion>();
  const steps = [...traces.values()]
    .flatMap((trace) => trace.steps)
    .filter((step) => !step.bySpx || isPruning(baseline, step));
  for (const step of withoutMoves(scene.root, baseline, steps)) {
    const isLate = isNumerous(kindOf(baseline.scope, step.file));
    const found = blame(scene, step.file, step.at, isLate);
    if ('agent' in found) certain.push({ ...step, conversation: found.agent });
    const suspects = 'suspects' in found && !step.bySpx ? found.suspects : [];
    for (const [suspect, calls] of groupBy(suspects, (call) => call.conversation)) {
      const ids = calls.map(({ id }) => id);
      remember(raised, ids.join(), () => ({
        conversation: suspect,
        calls: ids,
        steps: [],
        since: baseline.git,
      })).steps.push(step);
    }
  }

  // Only the return of a call shows that it ran. One that was refused permission never returns.
  const isConfirmed = ({ calls }: Suspicion): boolean => closing !== undefined && calls.includes(closing.id);
  const isDue = (suspicion: Suspicion): boolean =>
    endsTurnFrom !== undefined && suspicion.conversation === conversation;
  const all = [...baseline.suspicions, ...raised.values()];
  const confirmed = all.filter(isConfirmed);
  const due = all.filter(isDue);
  // Where calls have no ids, a retry is taken for the call that was refused, so its own start decides.
  const late = confirmed
    .flatMap((suspicion) => suspicion.steps)
    .filter(({ file, at }) => 'agent' in blame({ ...scene, isTimed: true }, file, at, false));
  baseline.suspicions = all
    .filter((suspicion) => !isConfirmed(suspicion) && !isDue(suspicion))
    .slice(-MOST_SUSPICIONS);
  return {
    certain: [...late.map((step) => ({ ...step, conversation })), ...certain],
    doubtful: due.flatMap((suspicion) => suspicion.steps),
    since: [...confirmed, ...due][0]?.since ?? baseline.git,
  };
}

/** Bounds what a conversation that died in the middle of a call can pile up. */
const MOST_SUSPICIONS = 20;

/** The one write of spx's that an agent may not ask for, not even from a script. */
function isPruning({ scope }: Baseline, step: Step): boolean {
  return kindOf(scope, step.file) === 'record' && droppedTests(step).length > 0;
}

/** A record that moved with its folder, unchanged, claims nothing new and loses nothing. */
function withoutMoves(root: string, { scope }: Baseline, steps: Trace['steps']): Trace['steps'] {
  const records = steps.filter(({ file }) => kindOf(scope, file) === 'record');
  const left = records.filter(({ file, after }) => after === null && !existsSync(dirname(join(root, file))));
  const leftByText = groupBy(left, ({ before }) => before);
  const moved = new Set(
    records.flatMap((arrival) => {
      const departure = arrival.before === null ? leftByText.get(arrival.after)?.pop() : undefined;
      return departure ? [departure, arrival] : [];
    }),
  );
  return steps.filter((step) => !moved.has(step));
}

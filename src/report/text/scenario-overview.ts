import type { ScenarioOverview } from '../../scenarios/overview';
import type { Summary } from '../../scenarios/state/model';
import { count, type Line, styled } from '../lines';

const FAILURES_NAMED = 5;

/** Such as `10 tests: 7 passed, 1 failed, 2 pending`. */
export function summaryText({ total, passed, failed, skipped, pending }: Summary): string {
  const others = Object.entries({ failed, skipped, pending }).filter(([, amount]) => amount > 0);
  return `${count(total, 'test')}: ${[`${passed} passed`, ...others.map(([status, amount]) => `${amount} ${status}`)].join(', ')}`;
}

export function overviewLines({
  mode,
  suite,
  summary,
  failed,
  problem,
  isSuiteNewer,
}: ScenarioOverview): Line[] {
  if (problem) return [[styled('bold', 'Scenarios: '), problem]];
  const more = failed.length > FAILURES_NAMED ? ` and ${failed.length - FAILURES_NAMED} more` : '';
  return [
    [
      styled('bold', 'Scenarios: '),
      `${summaryText(summary)} (${suite}, ${mode === 'idle' ? 'aborted' : mode})`,
      isSuiteNewer ? '. The suite was edited since' : '',
    ],
    ...(failed.length > 0
      ? [[styled('red', '  Failed: '), failed.slice(0, FAILURES_NAMED).join(', ') + more]]
      : []),
  ];
}

/** While a process performs tests it is the run's driver, and nobody else may step. */
import { SpxError } from '../../project/errors';
import { leaseHolder, takeLease } from '../../project/lease';
import { SCENARIOS_LOCK } from './path';

function busy(pid: number): SpxError {
  return new SpxError('SPX_RUN_BUSY', `process ${pid} is performing the tests of this run`, {
    hint: 'Wait for it, or stop it after its current test: spx scenario pause',
  });
}

export function refuseIfDriven(root: string): void {
  const driver = leaseHolder(root, SCENARIOS_LOCK);
  if (driver !== undefined) throw busy(driver);
}

export async function asDriver<T>(root: string, work: () => Promise<T>): Promise<T> {
  const end = takeLease(root, SCENARIOS_LOCK);
  if (typeof end === 'number') throw busy(end);
  return work().finally(end);
}

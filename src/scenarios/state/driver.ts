/**
 * While a process performs tests it is the run's driver, and nobody else may step. The lock cannot say
 * that, as it is never held while a test runs. The claim lapses when its holder dies or stops renewing it.
 */
import { rmSync, statSync, utimesSync } from 'node:fs';
import { SpxError } from '../../project/errors';
import { readText, unlessMissing, writeAtomic } from '../../project/files';
import { localPath, writableLocalPath } from '../../project/local-state';
import { isRunning } from '../../project/lock';
import { withStateLock } from './write';

const CLAIM = ['scenarios', 'driver'];
const RENEW_MS = 2000;
/** A process id alone would not do: after a restart it can belong to something else. */
const LAPSES_AFTER_MS = 15_000;

const drivenHere = new Set<string>();

export function refuseIfDriven(root: string): void {
  const path = localPath(root, ...CLAIM);
  const pid = drivenHere.has(root) ? process.pid : Number(readText(path));
  if (!pid) return;
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (drivenHere.has(root) || (pid !== process.pid && age < LAPSES_AFTER_MS && isRunning(pid))) {
    throw new SpxError('SPX_RUN_BUSY', `process ${pid} is performing the tests of this run`, {
      hint: 'Wait for it, or stop it after its current test: spx scenario pause',
    });
  }
}

export async function asDriver<T>(root: string, work: () => Promise<T>): Promise<T> {
  const path = writableLocalPath(root, ...CLAIM);
  withStateLock(root, () => {
    refuseIfDriven(root);
    writeAtomic(path, String(process.pid));
  });
  drivenHere.add(root);
  const renewal = setInterval(() => unlessMissing(() => utimesSync(path, new Date(), new Date())), RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    drivenHere.delete(root);
    rmSync(path, { force: true });
  }
}

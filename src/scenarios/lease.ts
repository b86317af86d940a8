/**
 * Sole use of something for as long as other processes run, which a lock cannot give: it is never held that
 * long. A lease lapses when its holder dies or stops renewing it.
 */
import { rmSync, statSync, utimesSync } from 'node:fs';
import { readText, unlessMissing, writeAtomic } from '../project/files';
import { localPath, writableLocalPath } from '../project/local-state';
import { isRunning, withLock } from '../project/lock';

const RENEW_MS = 2000;
/** A process id alone would not do: after a restart it can belong to something else. */
const LAPSES_AFTER_MS = 30_000;

const heldHere = new Set<string>();

/** The id of the process that holds the lease called `name`, if one does. */
export function leaseHolder(root: string, name: string): number | undefined {
  const path = localPath(root, 'leases', name);
  if (heldHere.has(path)) return process.pid;
  const pid = Number(readText(path));
  if (!pid || pid === process.pid) return undefined;
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return age < LAPSES_AFTER_MS && isRunning(pid) ? pid : undefined;
}

/** Takes the lease, under the lock of the same name. Gives the function that ends it, or the id of its holder. */
export function takeLease(root: string, name: string): (() => void) | number {
  return withLock(root, name, () => {
    const holder = leaseHolder(root, name);
    if (holder !== undefined) return holder;
    const path = writableLocalPath(root, 'leases', name);
    writeAtomic(path, String(process.pid));
    heldHere.add(path);
    const renew = (): void => unlessMissing(() => utimesSync(path, new Date(), new Date()));
    const renewal = setInterval(renew, RENEW_MS).unref();
    return () => {
      clearInterval(renewal);
      heldHere.delete(path);
      rmSync(path, { force: true });
    };
  });
}

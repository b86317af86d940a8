/**
 * Sole use of something for as long as other processes run, which a lock cannot give: it is never held that
 * long. A lease lapses when its holder dies or stops renewing it.
 */
import { rmSync, statSync, utimesSync } from 'node:fs';
import { readText, writeAtomic } from './files';
import { localPath, writableLocalPath } from './local-state';
import { holderName, isAlive, withLock } from './lock';

const RENEW_MS = 1000;
/** A process id alone would not do: after a restart it can belong to something else. */
const LAPSES_AFTER_MS = 30_000;
/** Shorter, since only this ends the lease of a holder that was killed where it cannot be looked up. */
const UNSEEN_LAPSES_AFTER_MS = 5000;

const heldHere = new Set<string>();

/** The id of the process that holds the lease called `name`, if one does. */
export function leaseHolder(root: string, name: string): number | undefined {
  const path = localPath(root, 'leases', name);
  if (heldHere.has(path)) return process.pid;
  const holder = readText(path);
  if (!holder) return undefined;
  const [pid, alive] = [parseInt(holder), isAlive(holder)];
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (alive === undefined) return age < UNSEEN_LAPSES_AFTER_MS ? pid : undefined;
  return alive && pid !== process.pid && age < LAPSES_AFTER_MS ? pid : undefined;
}

/** Takes the lease, under the lock of the same name. Gives the function that ends it, or the id of its holder. */
export function takeLease(root: string, name: string): (() => void) | number {
  return withLock(root, name, () => {
    const other = leaseHolder(root, name);
    if (other !== undefined) return other;
    const [path, holder] = [writableLocalPath(root, 'leases', name), holderName()];
    writeAtomic(path, holder);
    heldHere.add(path);
    const renewal = setInterval(() => renew(path), RENEW_MS).unref();
    return () => {
      clearInterval(renewal);
      heldHere.delete(path);
      // It may have lapsed and gone to another while this process was suspended.
      if (readText(path) === holder) rmSync(path, { force: true });
    };
  });
}

function renew(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // The lease then lapses. An error thrown from a timer would end the work that it is for.
  }
}

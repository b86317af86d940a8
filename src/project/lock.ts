/**
 * A lock is a folder that holds one empty file, named after its holder. It is taken by renaming such a
 * folder into place, which fails while a holder's file is there. A dead holder is evicted by deleting its
 * file by name, so two waiters that both find it dead cannot evict each other.
 */
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { errorCode, SpxError } from './errors';
import { unlessMissing } from './files';
import { uniqueName } from './hash';
import { writableLocalPath } from './local-state';

/** Locked work is synchronous and short. This age frees a lock whose holder cannot be looked up. */
const ABANDONED_AFTER_MS = 30_000;
const GIVE_UP_AFTER_MS = 90_000;
const TAKEN = new Set(['ENOTEMPTY', 'EEXIST', 'EPERM']);

const heldHere = new Set<string>();

/** Runs synchronous work while no other process holds the lock called `name`. Calls may nest. */
export function withLock<T>(root: string, name: string, work: () => T): T {
  const lock = writableLocalPath(root, 'locks', name);
  if (heldHere.has(lock)) return work();
  const holder = acquire(lock);
  heldHere.add(lock);
  try {
    return work();
  } finally {
    heldHere.delete(lock);
    release(lock, holder);
  }
}

function acquire(lock: string): string {
  const holder = holderName();
  const bid = `${lock}.${holder}`;
  const deadline = Date.now() + GIVE_UP_AFTER_MS;
  mkdirSync(bid, { recursive: true });
  do {
    // Written on each try, so that the file's age is how long the lock has been held.
    writeFileSync(join(bid, holder), '');
    try {
      renameSync(bid, lock);
      return holder;
    } catch (error) {
      if (!TAKEN.has(errorCode(error) ?? '')) throw error;
    }
    const [other] = unlessMissing(() => readdirSync(lock)) ?? [];
    if (other === undefined || isAbandoned(lock, other)) release(lock, other);
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 + Math.random() * 10);
  } while (Date.now() < deadline);
  rmSync(bid, { recursive: true, force: true });
  throw new SpxError('SPX_LOCKED', 'other spx commands keep this project locked', {
    hint: 'Wait for them to finish, then run the command again.',
  });
}

function release(lock: string, holder: string | undefined): void {
  if (holder !== undefined) unlessMissing(() => unlinkSync(join(lock, holder)));
  try {
    rmdirSync(lock);
  } catch {
    // The next holder has moved in already.
  }
}

function isAbandoned(lock: string, holder: string): boolean {
  if (isAlive(holder) === false) return true;
  const stats = statSync(join(lock, holder), { throwIfNoEntry: false });
  return !stats || Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
}

/** A new name for this process, by which others can ask whether it is alive. */
export function holderName(): string {
  return `${uniqueName()}-${pidNamespace()}`;
}

/** `undefined` for a holder that cannot be looked up from here. */
export function isAlive(holder: string): boolean | undefined {
  const [pid, , namespace] = holder.split('-');
  return namespace === pidNamespace() ? isRunning(Number(pid)) : undefined;
}

/** Sandboxed agents have their own process ids, which mean nothing outside. */
function pidNamespace(): string {
  return unlessMissing(() => readlinkSync('/proc/self/ns/pid'))?.replace(/\D/g, '') ?? '0';
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process still answers signals until its parent collects it.
    return !/\) Z /.test(unlessMissing(() => readFileSync(`/proc/${pid}/stat`, 'latin1')) ?? '');
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

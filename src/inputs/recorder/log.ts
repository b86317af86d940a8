import { openSync, renameSync, writeSync } from 'node:fs';
import { errorMessage } from '../../project/errors';
import { uniqueName } from '../../project/hash';
import { type Event, LOG_SUFFIX, type Settings } from './events';

// Tests replace globals, so the recorder holds on to the real ones. The build does so for `fs` and `path`.
const { stringify } = JSON;

/** One thread's event log. */
export class Log {
  readonly settings: Settings;
  /** The scope of the whole thread. */
  readonly base: string;
  /** The scope for an event that the code in this file caused. Only workers that share a process differ. */
  scopeFor: (caller: string | undefined) => string = () => this.base;
  /** A test file has claimed this thread, so what it starts is the test's and not the runner's. */
  isClaimed = false;
  /** The modules that have loaded in this thread, apart from the runner's. */
  readonly modules: Set<string> = new Set();
  readonly #path: string;
  readonly #descriptor: number;
  readonly #written = new Set<string>();
  #scope = '';
  #isBusy = false;

  constructor(settings: Settings) {
    this.settings = settings;
    this.base = settings.scope ?? uniqueName();
    this.#path = `${settings.folder}/${this.base}.${uniqueName()}${LOG_SUFFIX}`;
    this.#descriptor = openSync(this.#path, 'ax');
    this.add(['used-by', settings.parent ?? this.base]);
  }

  /** Whether code in this file runs on a test's behalf, where the stack says no more than that. */
  isTests(file: string): boolean {
    return this.isClaimed || this.scopeFor(file) !== this.base;
  }

  /** True the first time that a scope gives this key. */
  isFirst(scope: string, key: string): boolean {
    return this.#written.size !== this.#written.add(`${scope}\0${key}`).size;
  }

  has(scope: string, key: string): boolean {
    return this.#written.has(`${scope}\0${key}`);
  }

  add(event: Event, scope: string = this.base): void {
    const line = `${stringify(event)}\n`;
    if (!this.isFirst(scope, line)) return;
    const text = scope === this.#scope ? line : `${stringify(['scope', scope])}\n${line}`;
    this.#scope = scope;
    try {
      if (writeSync(this.#descriptor, text) < text.length) throw new Error('short write');
    } catch {
      this.#withdraw();
    }
  }

  /** Runs a piece of recording. It cannot throw into the test, and what it does itself is not recorded. */
  observe<T>(work: () => T): T | undefined {
    if (this.#isBusy) return undefined;
    this.#isBusy = true;
    try {
      return work();
    } catch (error) {
      this.add(['unobservable', `the recorder could not follow a call (${errorMessage(error)})`]);
      return undefined;
    } finally {
      this.#isBusy = false;
    }
  }

  /** Stops recording during work that no test can depend on. Nothing else may be running in this thread. */
  async unobserved<T>(work: () => Promise<T>): Promise<T> {
    this.#isBusy = true;
    try {
      return await work();
    } finally {
      this.#isBusy = false;
    }
  }

  /** A log with a gap must not pass for a whole one. A scope that is missing makes its tests always run. */
  #withdraw(): void {
    try {
      renameSync(this.#path, `${this.#path}-withdrawn`);
    } catch {
      // It is gone already.
    }
  }
}

export type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

/** Puts `around` in front of a method. The proxy keeps its name, length and properties. */
export function intercept(
  owner: object,
  name: string,
  around: (proceed: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
): void {
  const { apply, construct } = Reflect;
  const methods = owner as Record<string, AnyFunction>;
  const original = methods[name];
  if (typeof original !== 'function') return;
  methods[name] = new Proxy(original, {
    apply: (target, self, args) => around((given) => apply(target, self, given), args, self),
    construct: (target, args, kind) =>
      around((given) => construct(target, given, kind), args, undefined) as object,
  });
}

/** Records something about each call of a method, before the call. */
export function before(
  log: Log,
  owner: object,
  name: string,
  note: (args: unknown[], self: unknown) => void,
): void {
  intercept(owner, name, (proceed, args, self) => {
    log.observe(() => note(args, self));
    return proceed(args);
  });
}

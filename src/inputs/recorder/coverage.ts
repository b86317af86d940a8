/** Finds out which functions ran, from V8's own counters. No code is rewritten. */
import { existsSync, readFileSync, renameSync } from 'node:fs';
import type { Profiler, Session } from 'node:inspector';
import { sha256 } from '../../project/hash';
import { append } from './append';
import { asPath } from './callers';
import type { FunctionRange } from './events';
import { before, type Log } from './log';

export class Coverage {
  readonly #log: Log;
  readonly #session: Session;
  /** The compiled code of each of the project's modules. `null` if it was compiled in more than one way. */
  readonly #compiled = new Map<string, string | null>();
  /** The ranges of each script so far, by path. V8 reports only what ran since it was last asked. */
  readonly #ranges = new Map<string, Map<string, FunctionRange>>();
  readonly #scripts = new Set<string>();
  readonly #functionTexts = new Set<string>();
  #isSpoiled = false;

  /** Starts counting, unless functions were not asked for or something else is using V8's counters. */
  static start(log: Log): Coverage | undefined {
    const isTaken = process.env.NODE_V8_COVERAGE || process.execArgv.includes('--experimental-test-coverage');
    return log.settings.grain === 'functions' && process.features.inspector && !isTaken
      ? new Coverage(log)
      : undefined;
  }

  private constructor(log: Log) {
    const inspector = process.getBuiltinModule('node:inspector');
    this.#log = log;
    // What these ran before the count began is unknown.
    for (const path of log.modules) this.#compiled.set(path, null);
    this.#session = new inspector.Session();
    this.#session.connect();
    this.#session.post('Profiler.enable');
    this.#session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    before(log, inspector.Session.prototype, 'post', ([method]) => {
      if (String(method).includes('Coverage')) this.spoil();
    });
    this.watchFunctionTexts(Function.prototype);
  }

  /** A function that is read as text matters whether it runs or not. Each realm has a prototype of its own. */
  watchFunctionTexts(prototype: object): void {
    const toString = Reflect.get(prototype, 'toString') as () => string;
    before(this.#log, prototype, 'toString', (_, self) => {
      const text = typeof self === 'function' ? toString.call(self) : '[native code]';
      if (!text.endsWith('{ [native code] }')) this.#functionTexts.add(text);
    });
  }

  noteCompiled(path: string, code: string): void {
    if (!isOwnModule(path)) return;
    const known = this.#compiled.get(path);
    this.#compiled.set(path, known === undefined || known === code ? code : null);
  }

  /** Collects V8's counts. Call it inside `log.observe`. */
  take(): void {
    let scripts: Profiler.ScriptCoverage[] | undefined;
    // A session in the same thread answers at once.
    this.#session.post(
      'Profiler.takePreciseCoverage',
      (error, answer) => (scripts = error ? undefined : answer.result),
    );
    this.#isSpoiled ||= scripts === undefined;
    for (const { url, scriptId, functions } of scripts ?? []) {
      if (!isOwnModule(url)) continue;
      const path = asPath(url);
      // A second copy of a module, loaded with a query, has counts that nothing here could place.
      if (url.includes('?')) this.#compiled.set(path.replace(/\?.*/s, ''), null);
      const known = this.#ranges.get(path) ?? new Map<string, FunctionRange>();
      // The same goes for a copy that another loader compiled, which shows in the length of its script.
      const length = Math.max(0, ...[...known.values()].map(([, end]) => end));
      const [whole] = functions[0]?.ranges ?? [];
      if (!this.#scripts.has(scriptId) && length > 0 && whole?.endOffset !== length)
        this.#compiled.set(path, null);
      this.#scripts.add(scriptId);
      this.#ranges.set(path, known);
      // A function's first range is the whole of it. The rest are blocks.
      for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges[0] ?? [])) {
        const key = `${startOffset}-${endOffset}`;
        if (count > 0 || !known.has(key)) known.set(key, [startOffset, endOffset, count > 0 ? 1 : 0]);
      }
    }
  }

  /** Logs all that ran so far for a scope. A module that is left out counts whole. Call it inside `log.observe`. */
  report(scope: string): void {
    this.take();
    const texts = [...this.#functionTexts];
    for (const [path, ranges] of this.#ranges) {
      const code = this.#compiled.get(path);
      const source = code ?? readSource(path);
      const isCertain = !this.#isSpoiled && code !== null && !texts.some((text) => source.includes(text));
      const saved = isCertain && code !== undefined ? this.#save(code) : null;
      this.#log.add(['coverage', path, saved, isCertain ? [...ranges.values()] : []], scope);
    }
  }

  /** The counts will not tell all that ran, so every module counts whole. */
  spoil(): void {
    this.#isSpoiled = true;
  }

  /** Forgets one test file, before the next in the same thread. */
  reset(): void {
    for (const collection of [this.#compiled, this.#ranges, this.#functionTexts]) collection.clear();
  }

  stop(): void {
    this.#session.disconnect();
  }

  #save(code: string): string {
    const name = `${sha256(code)}.js`;
    const path = `${this.#log.settings.folder}/${name}`;
    if (!existsSync(path)) {
      // Another worker may be saving the same code.
      const own = `${path}.${this.#log.base}`;
      append(own, code);
      renameSync(own, path);
    }
    return name;
  }
}

function isOwnModule(location: string): boolean {
  return /^(file:|\/)/.test(location) && !location.includes('/node_modules/');
}

function readSource(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** A file that runs alone does not meet the modules that other files load in a full run. These rules make up for that. */
import type { Entry } from '../../inputs/cache';
import { type Input, moduleOf } from '../../inputs/input';
import type { Wanted } from '../../inputs/resolution';

/** Whether a module that only other files import has changed what it does on load, since this pass. */
export function needsCompany(pass: Entry, changed: Input[]): boolean {
  const modules = changed.flatMap(([kind, subject]) => (kind === 'load-effects' ? moduleOf(subject) : []));
  const isReached = (module: string): boolean =>
    pass.groups.some((group) => group.some(([kind, subject]) => kind === 'file' && subject === module));
  return modules.some((module) => module !== pass.file && !isReached(module));
}

/** The effects that a file has met before, of modules that this run did not load. */
export function effectsMetBefore(last: Entry | undefined, now: Iterable<Input>): Wanted[] {
  const effectsIn = (inputs: Input[]): string[] =>
    inputs.flatMap(([kind, subject]) => (kind === 'load-effects' ? subject : []));
  const earlier = effectsIn(last?.groups.flat() ?? []);
  const loaded = new Set(earlier.length > 0 ? effectsIn([...now]).map(moduleOf) : []);
  return earlier
    .filter((subject) => !loaded.has(moduleOf(subject)))
    .map((subject) => ['load-effects', subject]);
}

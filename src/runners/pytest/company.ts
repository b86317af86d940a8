/** A file that runs alone does not meet the modules that other files load in a full run. These rules make up for that. */
import type { Entry } from '../../inputs/cache';
import type { Judge } from '../../inputs/evidence';
import { type Input, moduleOf } from '../../inputs/input';
import type { Wanted } from '../../inputs/resolution';

/** All the Python files, if one of them would otherwise run without the module that may have broken it. */
export function filesToRunTogether(judge: Judge, files: string[]): Set<string> {
  const python = files.filter((file) => file.endsWith('.py'));
  const needsOthers = (file: string): boolean => {
    const pass = judge.reusablePass(file) ? undefined : judge.lastPass(file);
    return pass !== undefined && needsCompany(pass, judge.changedInputs(pass));
  };
  return new Set(python.some(needsOthers) ? python : []);
}

/** Whether a module that only other files import has changed what it does on load, since this pass. */
function needsCompany(pass: Entry, changed: Input[]): boolean {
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

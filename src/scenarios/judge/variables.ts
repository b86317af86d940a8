import type { Scenario } from '../suite/model';
import { isRecord } from './json';
import { noteSaved } from './secrets';

/** Has no prototype, so that `__proto__` and `constructor` are names like any other. `setVariable` changes it. */
export type Variables = Readonly<Record<string, string>>;

/** A variable's value, or `undefined` for a `${name}` that stays as it is written. */
export type Lookup = (name: string) => string | undefined;

export const VARIABLE_NAME = /^[^\s{}$]+$/;
export const REFERENCE = /\$\{([^\s{}$]+)\}/g;
const ESCAPE_OR_REFERENCE = new RegExp(`\\\\[^]|${REFERENCE.source}`, 'g');

export function createVariables(values: object = {}): Variables {
  return Object.assign(Object.create(null) as Variables, values);
}

/** Saves a value or removes it. Variables stay in the order in which they were last saved. */
export function setVariable(variables: Variables, name: string, value: string | undefined): void {
  const writable: Record<string, string> = variables;
  delete writable[name];
  if (value === undefined) return;
  writable[name] = value;
  noteSaved(variables, name, value);
}

export function lookupFor(test: Scenario, variables: Variables): Lookup {
  return (name) => (test.uses.includes(name) ? variables[name] : undefined);
}

/** The variables that a test needs and that nothing has saved. */
export function missingVariables(test: Scenario, variables: Variables): string[] {
  return test.uses.filter((name) => variables[name] === undefined);
}

/** One pass, so a value that itself holds `${other}` arrives as it is. */
export function fill(text: string, lookup: Lookup): string {
  return text.replace(REFERENCE, (reference, name: string) => lookup(name) ?? reference);
}

/** In a regex, a value and an unknown `${name}` alike match only themselves. */
export function fillPattern(pattern: string, lookup: Lookup): string {
  return pattern.replace(ESCAPE_OR_REFERENCE, (written, name: string | undefined) =>
    name === undefined ? written : (lookup(name) ?? written).replace(/[^\w\u0080-\uffff]/g, '\\$&'),
  );
}

/** Fills every string in JSON data, keys included. */
export function fillData<Data>(data: Data, lookup: Lookup): Data {
  return mapStrings(data, (text) => fill(text, lookup)) as Data;
}

export function referencesIn(data: unknown): string[] {
  const names = new Set<string>();
  fillData(data, (name) => void names.add(name));
  return [...names];
}

function mapStrings(data: unknown, change: (text: string) => string): unknown {
  if (typeof data === 'string') return change(data);
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change));
  if (!isRecord(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [change(key), mapStrings(value, change)]),
  );
}

/** All that an agent is told for an `action` test. It never sees the expectations. */
export function promptFor(test: Scenario, variables: Variables): string {
  const parts = test.task.kind === 'action' ? [test.setup, test.task.prompt] : [];
  return fill(parts.filter(Boolean).join('\n\n'), lookupFor(test, variables));
}

/** Narrows a test's dependence on a module to its outline and the functions that ran. Doubt keeps the whole file. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '../../project/collections';
import { unlessMissing, withoutBom } from '../../project/files';
import { JAVASCRIPT } from '../../runners/names';
import type { Input } from '../input';
import type { Event } from '../recorder/events';
import type { Scope } from '../recording';
import type { Snapshot } from '../snapshot';
import type { Touch } from '../touches';
import { outline, type Part } from './outline';
import { placeDirectly, type Placement, placeThroughMap } from './placement';

type CoverageEvent = Extract<Event, ['coverage', ...unknown[]]>;

interface Module {
  source: string;
  parts: Part[];
  inputs: Map<Part, Input>;
  placements: Map<string | null, Placement>;
  /** Most tests run the same few functions of a module, or none. */
  ran: Map<string, Input[] | undefined>;
}

/** With the compiler itself loaded, as by ts-jest, a type error in any body can fail the load. */
const TYPE_CHECKER = /\/node_modules\/typescript\/lib\//;
/** A test that may assert on where code stands, which an idle function above it moves by growing. */
const LINE_NUMBERS = /\.(stack|line)\b|\bline\W?: \d|[lL]ineNumber|lineno|\.[cm]?[jt]sx?:\d/;

export class FunctionGrain {
  readonly #snapshot: Snapshot;
  readonly #folder: string;
  readonly #modules = new Map<string, Module | undefined>();

  constructor(snapshot: Snapshot, folder: string) {
    this.#snapshot = snapshot;
    this.#folder = folder;
  }

  /**
   * For one test file: the inputs that stand in for a load of a module, or `undefined` for the whole file.
   * If the file is also read as text, or loaded elsewhere, that touch adds the whole file by itself.
   */
  forTest(scopes: Scope[], touches: Touch[]): ((touch: Touch) => Input[] | undefined) | undefined {
    if (touches.some((touch) => TYPE_CHECKER.test(touch.path))) return undefined;
    const tests = new Set(scopes.flatMap((scope) => scope.tests));
    const latestOf = ({ events }: Scope): Map<string, CoverageEvent> =>
      new Map(events.flatMap((event) => (event[0] === 'coverage' ? [[event[1], event]] : [])));
    const coverage = new Map(scopes.map((scope) => [scope, latestOf(scope)]));
    const snapshots = touches.flatMap(({ path }) => (path.endsWith('.snap') ? path : []));
    const mindsLines = [...tests, ...new Set(snapshots)].some((path) => LINE_NUMBERS.test(textOf(path)));
    return ({ access, path, scope }) => {
      const event = access === 'module' && !tests.has(path) ? coverage.get(scope)?.get(path) : undefined;
      const parts = event && this.#partsThatRan(event);
      return mindsLines && parts?.some(([, , , part]) => part?.id) ? undefined : parts;
    };
  }

  #partsThatRan([, path, code, ranges]: CoverageEvent): Input[] | undefined {
    const module = remember(this.#modules, path, () => this.#read(path));
    if (!module) return undefined;
    return remember(module.ran, `${code} ${ranges.join(' ')}`, () => {
      const idle = remember(module.placements, code, () => this.#placement(module, code))(ranges);
      if (!idle) return undefined;
      const counted = new Set(module.parts.filter((part) => !idle.has(part)));
      // A function is known by its position within those around it, so they count too.
      for (const part of counted) if (part.parent) counted.add(part.parent);
      return [...counted].map((part) => module.inputs.get(part) as Input);
    });
  }

  #placement({ parts, source }: Module, saved: string | null): Placement {
    const code = saved === null ? source : readFileSync(join(this.#folder, saved), 'utf8');
    return code === source ? placeDirectly(parts, source) : placeThroughMap(parts, source, code);
  }

  #read(absolute: string): Module | undefined {
    const { root } = this.#snapshot.listing;
    if (!absolute.startsWith(`${root}/`) || !JAVASCRIPT.test(absolute)) return undefined;
    const path = absolute.slice(root.length + 1);
    const source = textOf(absolute);
    const parts = outline(path, source);
    if (!parts) return undefined;
    const file = this.#snapshot.digest('file', path);
    const inputOf = ({ id, name, digest }: Part): Input => ['code', path, digest, { id, name, file }];
    return {
      source,
      parts,
      inputs: new Map(parts.map((part) => [part, inputOf(part)])),
      placements: new Map(),
      ran: new Map(),
    };
  }
}

function textOf(path: string): string {
  return withoutBom(unlessMissing(() => readFileSync(path, 'utf8')) ?? '');
}

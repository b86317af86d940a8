/** What earlier runs still say about each test file, given the project as it is now. Runs nothing. */
import { existsSync } from 'node:fs';
import { groupBy, remember } from '../project/collections';
import { globMatcher, type Matcher } from '../project/glob';
import { Listing } from '../project/listing';
import { writeIndex } from '../project/local-index';
import { localPath } from '../project/local-state';
import { BUILD } from '../project/package';
import type { Project } from '../project/project';
import { type Entry, type Group, readEntries } from './cache';
import { shortDigest } from './digest';
import { describeChange, type Input } from './input';
import { Snapshot } from './snapshot';

/** Weakest first. */
const STATES = ['failing', 'outdated', 'none', 'fresh'] as const;
export type EvidenceState = (typeof STATES)[number];

export interface Evidence {
  state: EvidenceState;
  reason?: string;
  /** For `outdated` and `failing`: the files that changed since the last pass. */
  changed?: string[];
}

const CHANGED_FILES_SHOWN = 20;
const FRESH: Evidence = { state: 'fresh' };

function isContent([kind]: Input): boolean {
  return kind === 'file' || kind === 'code';
}

export function weakest(all: readonly Evidence[]): Evidence {
  const first = all.reduce((a, b) => (STATES.indexOf(b.state) < STATES.indexOf(a.state) ? b : a), FRESH);
  return first.changed
    ? { ...first, changed: [...new Set(all.flatMap(({ changed = [] }) => changed))] }
    : first;
}

/** `blobs` holds the test files to be judged, with their blob ids. */
export async function openJudge(
  project: Project,
  listing: Listing,
  blobs: ReadonlyMap<string, string>,
): Promise<Judge> {
  const entries = readEntries(listing).filter((entry) => blobs.has(entry.file));
  // A cache that CI has just restored comes without the file that hides `.spx/` from git.
  if (entries.length > 0 && !existsSync(localPath(project.root, '.gitignore')))
    writeIndex(project.root, 'files', []);
  const alwaysRuns = await globMatcher(project.config.tests?.always_run);
  return judgeWith({
    entries,
    snapshot: new Snapshot(listing),
    blobs,
    setup: setupDigest(project),
    alwaysRuns,
  });
}

async function judgeWith(facts: Facts): Promise<Judge> {
  const { entries, snapshot, blobs } = facts;
  const groups = new Set<Group>();
  for (const entry of entries) {
    if (entry.blob === blobs.get(entry.file) && entry.setup === facts.setup)
      for (const group of entry.groups) groups.add(group);
  }
  await snapshot.prepare([...groups].flat());
  const judge = new Judge(facts);
  for (const file of blobs.keys()) judge.evidence(file);
  snapshot.listing.cache.save();
  return judge;
}

/** The tools and settings that run tests. The runners' own versions and configs are observed inputs. */
export function setupDigest({ config }: Project): string {
  const tools = [BUILD, process.version, process.platform, process.arch];
  const { inputs, always_run, build } = config.tests ?? {};
  return shortDigest(JSON.stringify([tools, config.runners, inputs, always_run, build]));
}

interface Facts {
  entries: Entry[];
  snapshot: Snapshot;
  blobs: ReadonlyMap<string, string>;
  setup: string;
  alwaysRuns: Matcher;
}

export class Judge {
  readonly #facts: Facts;
  readonly #byFile: Map<string, Entry[]>;
  readonly #firstChange = new Map<Group, Input | undefined>();
  readonly #changed = new Map<Group, Input[]>();
  readonly #evidence = new Map<string, Evidence>();
  readonly #holding = new Map<string, Entry | undefined>();

  constructor(facts: Facts) {
    this.#facts = facts;
    this.#byFile = groupBy(facts.entries, (entry) => entry.file);
  }

  get snapshot(): Snapshot {
    return this.#facts.snapshot;
  }

  /** The judge for after a run. It looks at the inputs again only if any were touched meanwhile. */
  after(added: Entry[], isReplaced: (entry: Entry) => boolean): Promise<Judge> {
    const { listing } = this.snapshot;
    const snapshot = listing.isUntouched() ? this.snapshot : new Snapshot(new Listing(listing.root));
    const entries = [...added, ...this.#facts.entries.filter((entry) => !isReplaced(entry))];
    return judgeWith({ ...this.#facts, entries, snapshot });
  }

  blobOf(file: string): string | undefined {
    return this.#facts.blobs.get(file);
  }

  evidence(file: string): Evidence {
    return remember(this.#evidence, file, () => this.#judge(file));
  }

  #judge(file: string): Evidence {
    if (this.#facts.alwaysRuns(file))
      return { state: 'none', reason: `${file} always runs, as the config says` };
    const entry = this.#newestHolding(file);
    if (!entry) {
      const [change] = this.changes(file, 1);
      if (change === undefined) return { state: 'none', reason: `${file} has not run here` };
      return { state: 'outdated', reason: change, changed: this.#changedFiles(file) };
    }
    if (entry.doubt) return entry.doubt;
    if (entry.outcome === 'passed') return FRESH;
    // A file that skips every case has not failed. It only proves nothing.
    if (entry.outcome === 'incomplete' && entry.skipped > 0)
      return { state: 'none', reason: `${file} skips its cases` };
    return {
      state: 'failing',
      reason: `${file} did not pass on these very inputs`,
      changed: this.#changedFiles(file),
    };
  }

  reusablePass(file: string): Entry | undefined {
    return this.evidence(file).state === 'fresh' ? this.#newestHolding(file) : undefined;
  }

  lastRun(file: string): Entry | undefined {
    return this.#byFile.get(file)?.[0];
  }

  lastPass(file: string): Entry | undefined {
    return this.#byFile.get(file)?.find(({ outcome }) => outcome === 'passed');
  }

  /** The earlier results that were made from exactly the present inputs. */
  holding(file: string): Entry[] {
    return (this.#byFile.get(file) ?? []).filter((entry) => this.#holds(entry));
  }

  /** The pass that would hold, but that its build's sources have changed. */
  awaitingBuild(file: string): Entry | undefined {
    if (this.#newestHolding(file)) return undefined;
    const entry = this.#byFile
      .get(file)
      ?.find(
        (each) => this.#isComparable(each) && this.changedInputs(each).every(([kind]) => kind === 'sources'),
      );
    return entry?.outcome === 'passed' && !entry.doubt ? entry : undefined;
  }

  /** What has changed since the file last ran. */
  changes(file: string, limit: number): string[] {
    const entry = this.lastRun(file);
    if (!entry) return [];
    if (entry.blob !== this.blobOf(file)) return [`${file} changed`];
    if (entry.setup !== this.#facts.setup) return ['Node, spx or its runner config changed'];
    const changed = this.changedInputs(entry);
    const ordered = [...changed.filter(isContent), ...changed.filter((input) => !isContent(input))];
    return [...new Set(ordered.map((input) => describeChange(input, this.snapshot.current(input))))].slice(
      0,
      limit,
    );
  }

  changedInputs(entry: Entry): Input[] {
    const changedIn = (group: Group): Input[] => group.filter((input) => this.#hasChanged(input));
    return entry.groups.flatMap((group) => remember(this.#changed, group, () => changedIn(group)));
  }

  /** With no pass to compare with, any file that the last run read may be the cause. The newest are likeliest. */
  #changedFiles(file: string): string[] {
    const pass = this.lastPass(file);
    if (pass && pass.blob !== this.blobOf(file)) return [file];
    const inputs = pass
      ? this.changedInputs(pass)
      : (this.lastRun(file)?.groups.flat().filter(isContent) ?? []);
    const paths = new Set(inputs.flatMap(([kind, subject]) => this.snapshot.sources(kind, subject)));
    if (pass) return [...paths].slice(0, CHANGED_FILES_SHOWN);
    const own = [file, ...paths].filter((path) => !/^\/|node_modules\//.test(path));
    const changedAt = (path: string): number => this.snapshot.listing.stat(path)?.ctimeMs ?? 0;
    return own.sort((a, b) => changedAt(b) - changedAt(a)).slice(0, CHANGED_FILES_SHOWN);
  }

  #newestHolding(file: string): Entry | undefined {
    return remember(this.#holding, file, () => this.#byFile.get(file)?.find((entry) => this.#holds(entry)));
  }

  #holds(entry: Entry): boolean {
    return this.#isComparable(entry) && !entry.groups.some((group) => this.#changeIn(group));
  }

  #isComparable({ file, blob, setup }: Entry): boolean {
    return blob === this.blobOf(file) && setup === this.#facts.setup;
  }

  #changeIn(group: Group): Input | undefined {
    return remember(this.#firstChange, group, () => group.find((input) => this.#hasChanged(input)));
  }

  #hasChanged(input: Input): boolean {
    return this.snapshot.current(input) !== input[2];
  }
}

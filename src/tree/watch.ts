import { type FSWatcher, watch as watchFolder } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Judge } from '../inputs/evidence';
import { asSpxError } from '../project/errors';
import { unlessMissing } from '../project/files';
import { Listing } from '../project/listing';
import { LOCAL_STATE } from '../project/local-state';
import { childPath, foldersUpwards, parentPath } from '../project/paths';
import { openProject, type Project } from '../project/project';
import type { RunOptions, TestResult } from '../runners/result';
import { judgeOf } from './evidence';
import { loadTree } from './load';
import { runFiles } from './run';
import type { TargetOptions } from './targets';
import { targetedFiles } from './test';

export interface WatchOptions extends TargetOptions, RunOptions {
  /** Watching ends when this aborts. */
  signal: AbortSignal;
  /** Called once at the start, and after each round that has news. */
  onRound(round: WatchRound): void;
}

export interface WatchRound {
  ok: boolean;
  /** What ran in this round. */
  tests: TestResult[];
  /** Every file that fails on the present inputs, also from earlier rounds. */
  failing: string[];
  /** Why nothing could run. */
  error?: { code: string; message: string };
}

/** Editors save in several steps, and a checkout touches many files. */
const SETTLE_MS = 40;

/** Runs what is due, then whatever each change outdates, until the signal aborts. Records nothing. */
export async function watch(start: Project, options: WatchOptions): Promise<void> {
  const folders = new FolderWatch(start.root, options.signal);
  await loadTree(start, options);
  // How many rounds in a row were set off during a run, perhaps by the tests' own writes.
  let echoes = 0;
  let lastShown: string | undefined;
  for (let isFirst = true; !options.signal.aborted; isFirst = false) {
    try {
      const round = await runRound(await openProject(start.root), folders, options, { isFirst, echoes });
      const standing = round.failing.join('\0');
      if (standing !== lastShown || round.tests.length > 0) options.onRound(round);
      lastShown = standing;
    } catch (thrown) {
      // A half-typed config or a half-finished merge must not end the watch.
      const { code, message } = asSpxError(thrown);
      if (!options.signal.aborted && message !== lastShown) {
        options.onRound({ ok: false, tests: [], failing: [], error: { code, message } });
      }
      lastShown = message;
      // A build that writes and then fails must not keep setting itself off either.
      if (code === 'SPX_BUILD_FAILED' && echoes >= 2) folders.hasChanged = false;
    }
    echoes = folders.hasChanged ? echoes + 1 : 0;
    await folders.nextChange();
  }
  folders.cover([]);
}

async function runRound(
  project: Project,
  folders: FolderWatch,
  options: WatchOptions,
  { isFirst, echoes }: { isFirst: boolean; echoes: number },
): Promise<WatchRound> {
  const projectFolders = new Listing(project.root)
    .projectFiles()
    .flatMap((file) => foldersUpwards(parentPath(file)));
  folders.add(['.', ...projectFolders]);
  const tree = await loadTree(project, options);
  const before = await judgeOf(project, tree);
  const all = targetedFiles(tree, true);
  const isDue = (file: string): boolean => {
    const { state } = before.evidence(file);
    if (state === 'fresh' || state === 'failing') return isFirst && state === 'failing';
    // A file that always runs, and writes as it does, must not keep setting itself off.
    return echoes < 2 || before.holding(file).length === 0;
  };
  const plan = { files: all.filter(isDue), mayReuse: () => true, functions: true };
  const { results, judge } = await runFiles(project, tree, plan, options);
  folders.cover(['.', ...projectFolders, ...inputFolders(judge, all)]);
  const tests = [...results.values()].filter((test) => !test.reused);
  const failing = all.filter((file) => judge.holding(file)[0]?.outcome === 'failed');
  return {
    ok: failing.length === 0 && tests.every((test) => test.outcome === 'passed' || test.excused),
    tests,
    failing,
  };
}

/** Inputs can lie in folders that git ignores, such as a build's output. */
function inputFolders(judge: Judge, files: string[]): string[] {
  const groups = new Set(files.flatMap((file) => judge.lastRun(file)?.groups ?? []));
  const paths = [...groups].flat().flatMap(([kind, subject]) => judge.snapshot.sources(kind, subject));
  return paths.filter((path) => !/^\/|node_modules\/|site-packages\//.test(path)).map(parentPath);
}

/** Watches folders one by one, since a recursive watch on Linux would walk all of `node_modules`. */
class FolderWatch {
  hasChanged = false;
  readonly #root: string;
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  #wake = (): void => {};

  constructor(root: string, signal: AbortSignal) {
    this.#root = root;
    signal.addEventListener('abort', () => this.#noteChange());
  }

  add(folders: string[]): void {
    for (const folder of new Set(folders)) {
      if (this.#watchers.get(folder)) continue;
      const watcher = unlessMissing(() => watchFolder(`${this.#root}/${folder}`));
      watcher?.on('error', () => this.#drop(folder));
      watcher?.on('change', (type, name) => {
        if (name === LOCAL_STATE || name === '.git') return;
        // A folder that was deleted and made again needs a new watcher.
        if (type === 'rename') this.#drop(childPath(folder, String(name)));
        this.#noteChange();
      });
      this.#watchers.set(folder, watcher);
    }
  }

  cover(folders: string[]): void {
    const wanted = new Set(folders);
    for (const folder of this.#watchers.keys()) if (!wanted.has(folder)) this.#drop(folder);
    this.add(folders);
  }

  async nextChange(): Promise<void> {
    if (!this.hasChanged) await new Promise<void>((resolve) => (this.#wake = resolve));
    await sleep(SETTLE_MS);
    this.hasChanged = false;
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  #noteChange(): void {
    this.hasChanged = true;
    this.#wake();
  }
}

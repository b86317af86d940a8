/**
 * What a recorder writes, one JSON array per line, before the operation itself happens. A process that is
 * killed has therefore logged all that it did.
 *
 * Events belong to scopes: a process, a thread, or one test file's turn in a shared worker. A test file
 * depends on the scopes that claim it, on all that those use, and on the runner's own scopes.
 */

/** The inode that a path had when it was touched, or 0 if it was absent. */
export type Inode = number;

/** How a path was depended on: its content, its `stat`, its existence, its entries, or everything below it. */
export type Access = 'read' | 'stat' | 'probe' | 'list' | 'walk';

export type Making = 'made' | 'made-temporary' | 'cleared';

/** Start and end offsets of a function in compiled code, and whether it ran. */
export type FunctionRange = [start: number, end: number, ran: 0 | 1];

export type Event =
  /** The events that follow belong to this scope. */
  | [type: 'scope', id: string]
  | [type: 'used-by', scope: string]
  /** With a label, the other scope must turn up, or the label names what could not be followed. */
  | [type: 'uses', scope: string, label: string]
  /** This scope's process was told to end, perhaps before it got to run anything. */
  | [type: 'killed', scope: string]
  | [type: 'test', file: string]
  /** `byRunner` marks the runner's own bookkeeping, such as reading a module in order to compile it. */
  | [type: Access, path: string, inode: Inode, byRunner?: 1]
  | [type: 'module', path: string, inode: Inode]
  /** A module was looked for under this name in this folder. */
  | [type: 'lookup', folder: string, stem: string]
  /** The scope made or removed this path, so what it then finds there is its own doing. */
  | [type: Making, path: string]
  /** The scope's code speaks of this part of a `stat`. */
  | [type: 'stat-part', part: 'mode' | 'time']
  /** A Python module was loaded, and these functions of it ran while some module was loading. */
  | [type: 'load-effects', path: string, functionsRun: string]
  | [type: 'env', name: string]
  | [type: 'env-prefix', prefix: string]
  | [type: 'listen' | 'connect', address: string]
  /** An import failed, or might have failed unseen, so a new file could change the result. */
  | [type: 'import-failed' | 'imports-unwatched']
  | [type: 'unobservable', reason: string]
  /** `code` names a saved copy of the compiled module. Without it, the file ran as it is written. */
  | [type: 'coverage', path: string, code: string | null, ranges: FunctionRange[]];

export const MAIN_SCOPE = 'main';
/** A log's name is its first scope, a dot, something unique, and this. */
export const LOG_SUFFIX = '.events';

/** The variable, and the key of a thread's environment data, that carries `Settings` to a recorder. */
export const SETTINGS_KEY = 'SPX_RECORDER';

/** How finely inputs are recorded. `none` leaves the tests' process as it is. */
export type Grain = 'none' | 'files' | 'functions';

export interface Settings {
  /** The run's scratch folder. */
  folder: string;
  root: string;
  /** This process's scope, where whoever started it chose one. */
  scope?: string | undefined;
  parent?: string | undefined;
  /** Set in the runner's own processes, and unset in those that a test starts. */
  runner?: string | undefined;
  grain: Grain;
}

/** What the guard has accepted so far. All conversations in a checkout share it, under the guard's lock. */
import { join } from 'node:path';
import type { Config } from '../../project/config/schema';
import { tryGit } from '../../project/git';
import type { Scope, Text } from '../protected';
import type { Change, Objection } from '../rules/objection';
import { readOwn, type Site } from '../watch';
import type { GitPosition } from './git-history';

export const BASELINE_FILE = 'baseline.json';

export interface Accepted {
  text: string;
  signature: string;
  isLink?: boolean | undefined;
  /** While the text is broken or in conflict: the last that was not. */
  sound?: string | undefined;
  /** While it is in conflict: the versions that git could not merge. */
  sides?: Text[] | undefined;
}

/** A change that spx did not make. */
export interface Step extends Change {
  at: number;
}

/** Changes that were first seen while a call or a job was under way, and may be its doing. */
export interface Suspicion {
  conversation: string;
  calls: string[];
  steps: Step[];
  /** Where git stood before them. */
  since: GitPosition | undefined;
}

export interface PutBack {
  conversation: string;
  objections: Objection[];
  file: string;
  /** Where the rejected version is kept. A deletion leaves none. */
  keptAs: string | undefined;
  /** The rejected version went into a commit. */
  wasCommitted: boolean;
}

export interface Baseline {
  /** The last config that could be read. An agent's change to it never gets here. */
  config: Config;
  scope: Scope;
  files: Record<string, Accepted>;
  lookedAt: number;
  git: GitPosition | undefined;
  /** The last HEAD whose list holds nothing that was rejected. It says which entries are committed. */
  soundHead: string | undefined;
  /** Digests of claims that an agent committed against the rules. No checkout brings them back. */
  forged: string[];
  suspicions: Suspicion[];
  /** What was put back and has not been told to its conversation yet. */
  untold: PutBack[];
}

export function loadBaseline({ folder }: Site): Baseline | undefined {
  return readOwn<Baseline>(join(folder, BASELINE_FILE), 'files');
}

/** The list as committed: `null` if it is not, and `undefined` outside git. */
export function committedList(root: string, { git, soundHead }: Baseline, file: string): Text | undefined {
  if (!git) return undefined;
  return (soundHead && tryGit(root, ['cat-file', 'blob', `${soundHead}:./${file}`])) ?? null;
}

/**
 * A command that ran no test has an answer that follows from the paths and variables it looked at, and the
 * config. While none of those is touched, the same answer stands, and confirming that takes one `stat` a path.
 */
import fnv1a from '@sindresorhus/fnv1a';
import { variablesMatching } from '../project/environment';
import { sha256 } from '../project/hash';
import type { Listing } from '../project/listing';
import { readIndex, writeIndex } from '../project/local-index';
import { absolutePath } from '../project/paths';
import type { Project } from '../project/project';
import { isSettled, type Stamp, statOf } from '../project/stat-cache';

interface Kept<Answer> {
  variables: string[];
  /** A digest of those variables, the config and the tools. */
  surroundings: string;
  /** A digest of git's list of files, if that was used. */
  projectFiles: string | undefined;
  /** Joined by NUL, which is quicker to read than a JSON array. */
  paths: string;
  /** `STAMP_SIZE` doubles for each path, in base64. */
  stamps: string;
  answer: Answer;
}

/** What a caller wants of an answer. Only that is kept: a few lines are quicker to read back than every node. */
export interface View<Answer, Shown> {
  name: string;
  of(answer: Answer): Shown | Promise<Shown>;
}

export function whole<Answer>(): View<Answer, Answer> {
  return { name: 'whole', of: (answer) => answer };
}

const STAMP_SIZE = 4;
const NO_STAMP = { ctimeMs: 0, mtimeMs: 0, size: 0, ino: 0 };
/** Below this, working the answer out is as quick as confirming it. */
const WORTH_KEEPING_FROM = 200;

/** `work` must look at the disk through the listing only, and say if its answer rests on anything else. */
export async function unlessUntouched<Answer>(
  project: Project,
  question: string,
  work: (listing: Listing) => Promise<{ answer: Answer; mayKeep: boolean }>,
): Promise<Answer> {
  const kept = readIndex<Kept<Answer>>(project.root, question);
  const mayStand =
    kept && kept.surroundings === surroundings(project, kept.variables) && isUntouched(project.root, kept);
  if (mayStand && kept.projectFiles === undefined) return kept.answer;

  const startedAt = Date.now();
  const listing = new (await import('../project/listing')).Listing(project.root);
  if (mayStand && kept.projectFiles === digestOfFiles(listing)) return kept.answer;

  const { answer, mayKeep } = await work(listing);
  const { stats, variables, usedGit, isComplete } = listing.trail();
  const allSettled = [...stats.values()].every((each) => !each || isSettled(each.ctimeMs, startedAt));
  if (mayKeep && isComplete && allSettled && stats.size >= WORTH_KEEPING_FROM) {
    // Sources are looked at last and edited most, so they are the first to be compared.
    const trail = [...stats].reverse();
    writeIndex(project.root, question, {
      variables,
      surroundings: surroundings(project, variables),
      projectFiles: usedGit ? digestOfFiles(listing) : undefined,
      paths: trail.map(([path]) => path).join('\0'),
      stamps: packStamps(trail.map(([, stamp]) => stamp)),
      answer,
    } satisfies Kept<Answer>);
  }
  return answer;
}

function packStamps(stamps: (Stamp | undefined)[]): string {
  const numbers = stamps.flatMap(({ ctimeMs, mtimeMs, size, ino } = NO_STAMP as Stamp) => [
    ctimeMs,
    mtimeMs,
    size,
    ino,
  ]);
  return Buffer.from(Float64Array.from(numbers).buffer).toString('base64');
}

function isUntouched(root: string, kept: Kept<unknown>): boolean {
  const stamps = new Float64Array(new Uint8Array(Buffer.from(kept.stamps, 'base64')).buffer);
  return kept.paths.split('\0').every((path, position) => {
    const { ctimeMs, mtimeMs, size, ino } = statOf(absolutePath(root, path)) ?? NO_STAMP;
    const at = position * STAMP_SIZE;
    return (
      stamps[at] === ctimeMs &&
      stamps[at + 1] === mtimeMs &&
      stamps[at + 2] === size &&
      stamps[at + 3] === ino
    );
  });
}

function surroundings({ root, config }: Project, variables: string[]): string {
  const env = variables.flatMap(variablesMatching).map((name) => [name, process.env[name]]);
  // Not SHA-256, because loading node:crypto would take longer than all the hashing.
  return fnv1a(JSON.stringify([root, process.version, config, env]), { size: 64 }).toString(36);
}

function digestOfFiles(listing: Listing): string {
  return sha256(listing.projectFiles().join('\0'));
}

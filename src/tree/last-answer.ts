/**
 * A command that ran no test has an answer that follows from the paths it looked at, the environment and the
 * config. While none of those is touched, the same answer stands, and confirming that takes one `stat` a path.
 */
import { sha256 } from '../project/hash';
import { Listing } from '../project/listing';
import { readIndex, writeIndex } from '../project/local-index';
import type { Project } from '../project/project';
import { isSettled, type Stamp } from '../project/stat-cache';

interface Kept<Answer> {
  /** A digest of all that the answer depends on besides paths. */
  surroundings: string;
  usedGit: boolean;
  paths: string[];
  /** `STAMP_SIZE` numbers for each path. */
  stamps: number[];
  answer: Answer;
}

const STAMP_SIZE = 4;
/** Below this, working the answer out is as quick as confirming it. */
const WORTH_KEEPING_FROM = 200;

/** `work` must look at the disk through the listing only, and say if its answer rests on anything else. */
export async function unlessUntouched<Answer>(
  project: Project,
  question: string,
  work: (listing: Listing) => Promise<{ answer: Answer; mayKeep: boolean }>,
): Promise<Answer> {
  const listing = new Listing(project.root);
  const standing = standingAnswer<Answer>(project, question, listing);
  if (standing) return standing;

  const startedAt = Date.now();
  const { answer, mayKeep } = await work(listing);
  const { stats, usedGit, isComplete } = listing.trail();
  const allSettled = [...stats.values()].every((each) => !each || isSettled(each.ctimeMs, startedAt));
  if (mayKeep && isComplete && allSettled && stats.size >= WORTH_KEEPING_FROM) {
    const [paths, stamps] = [[...stats.keys()], [...stats.values()].flatMap(stampOf)];
    writeIndex(project.root, question, {
      surroundings: surroundings(project, listing, usedGit),
      usedGit,
      paths,
      stamps,
      answer,
    });
  }
  return answer;
}

// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the question decides the type
function standingAnswer<Answer>(project: Project, question: string, listing: Listing): Answer | undefined {
  const kept = readIndex<Kept<Answer>>(project.root, question);
  const stands =
    kept && isUntouched(kept, listing) && kept.surroundings === surroundings(project, listing, kept.usedGit);
  return stands ? kept.answer : undefined;
}

function stampOf(stats: Stamp | undefined): number[] {
  return stats ? [stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino] : [0, 0, 0, 0];
}

function isUntouched({ paths, stamps }: Kept<unknown>, listing: Listing): boolean {
  return paths.every((path, i) =>
    stampOf(listing.stat(path)).every((part, j) => part === stamps[i * STAMP_SIZE + j]),
  );
}

function surroundings({ root, config }: Project, listing: Listing, usedGit: boolean): string {
  const { _: _program, SHLVL: _depth, OLDPWD: _before, PWD: _folder, ...env } = process.env;
  return sha256(JSON.stringify([root, process.version, config, env, usedGit && listing.projectFiles()]));
}

/** Whose doing a change was, told from when it happened. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unlessMissing } from '../../project/files';
import { type Call, CONVERSATIONS, type Span } from '../calls';
import { realPath } from '../place';
import { jobNames } from './job-code';
import type { Occasion } from '../look';
import type { Site } from '../watch';

/** File times come from a clock that can lag the one that times the calls. */
export const CLOCK_LAG_MS = 10;

export type Blame =
  | { agent: string }
  /** The calls, none of them the present one, whose doing it may be. None at all means a person. */
  | { suspects: Pick<Call, 'id' | 'conversation'>[] };

export interface Scene extends Occasion {
  root: string;
  /** Other calls under way, and jobs. */
  open: Call[];
  /** The jobs among them that have ended since the last look. */
  ended: Call[];
  /** Calls that finished since the last full look, or in this turn. */
  spans: Span[];
}

/** `isLate` says that the file is one which the quick look may have passed over. */
export function blame(scene: Scene, file: string, at: number, isLate: boolean): Blame {
  const { root, closing, conversation, endsTurnFrom } = scene;
  const couldWrite = (call: Pick<Call, 'files'>): boolean => canWrite(call, root, file);
  const hadBegun = ({ start }: Call): boolean => at >= start - CLOCK_LAG_MS;
  if (closing && couldWrite(closing) && (hadBegun(closing) || !(isLate || scene.isTimed)))
    return { agent: conversation };
  const author = isLate ? authorOf(scene.spans, root, file, at) : undefined;
  if (author !== undefined) return { agent: author };

  const jobs = scene.ended.filter(hadBegun);
  // A job that is still there after the turn is a server, and between turns is when people edit.
  const running = scene.open.filter((call) => couldWrite(call) && hadBegun(call) && !call.outlivedTurn);
  const suspects = [...running, ...jobs];
  const culprit =
    jobs.find(({ outlivedTurn }) => !outlivedTurn && !scene.followsPause) ??
    suspects.find((call) => call.job && jobNames(root, call, basename(file)));
  if (culprit) return { agent: culprit.conversation };
  // A command can also leave work behind where no process of its own shows it, as with docker or tmux.
  const ranCommand = scene.spans.some(
    (span) => span.conversation === conversation && !span.files && span.end >= (endsTurnFrom ?? Infinity),
  );
  return { suspects: suspects.length === 0 && ranCommand ? [{ id: conversation, conversation }] : suspects };
}

/** Whether an agent's command was running at that time, of those that this look is the first to judge. */
export function wasAgentAt({ closing, ended }: Scene, time: number): boolean {
  return [closing ?? [], ended]
    .flat()
    .some(({ start, files, outlivedTurn }) => !files && !outlivedTurn && time >= start - CLOCK_LAG_MS);
}

/** The conversation that was at work on a file at that time. An edit of it outweighs another's command. */
export function authorOf(spans: readonly Span[], root: string, file: string, at: number): string | undefined {
  // File times have fractions of a millisecond, and the times of calls do not.
  const around = spans.filter(
    (span) => at >= span.start - CLOCK_LAG_MS && Math.floor(at) <= span.end && canWrite(span, root, file),
  );
  return (around.find(({ files }) => files) ?? around[0])?.conversation;
}

function canWrite({ files }: Pick<Call, 'files'>, root: string, file: string): boolean {
  const identity = (path: string): string | number =>
    unlessMissing(() => statSync(path).ino) ?? realPath(path);
  return files?.some((path) => identity(path) === identity(join(root, file))) ?? true;
}

/** The finished calls, of every conversation, that ended after a time. */
export function spansSince({ folder }: Site, since: number): Span[] {
  const logs = unlessMissing(() => readdirSync(join(folder, CONVERSATIONS))) ?? [];
  return logs.flatMap((name) => {
    const path = join(folder, CONVERSATIONS, name);
    if (!name.endsWith('.spans') || statSync(path).mtimeMs < since - CLOCK_LAG_MS) return [];
    const conversation = basename(name, '.spans');
    const lines =
      readFileSync(path, 'utf8').match(
        /^\{"start":\d+,"end":\d+(,"files":\[.*\]|,"onlyBrought":true)?\}$/gm,
      ) ?? [];
    return lines
      .map((line) => ({ ...(JSON.parse(line) as Span), conversation }))
      .filter(({ end }) => end >= since);
  });
}

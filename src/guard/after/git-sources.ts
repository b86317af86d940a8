/** Sorts the commits that a call involved: those that existed without the agent, and those that it wrote. */
import { tryGit } from '../../project/git';
import { type GitFolders, type GitPosition, movesBetween, objectIds, writtenHereAt } from './git-history';

export interface Sources {
  /** Commits whose content git may have put into the working tree. */
  brought: string[];
  /** The last commit that git checked out. */
  landed: string | undefined;
  stashes: string[];
  /** Those of `brought` and `stashes` that were not made here during the call, not even as copies. */
  elder: string[];
  /** Commits whose content an agent chose, each with its parents. */
  handmade: { id: string; parents: string[] }[];
}

export interface Activity {
  since: GitPosition;
  now: GitPosition;
  /** The commands of the calls in question. */
  commands: string;
  wasAgentAt: (time: number) => boolean;
}

const BY_HAND = /^(commit(?! \(cherry-pick)|am\b)/;
const REPLAYED = /^(rebase|pull|cherry-pick|revert|commit \(cherry-pick)/;
const TAKES_CONTENT = /\bgit\b.*\b(checkout|restore|reset|merge|cherry-pick|revert|stash)\b/;
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REBASE_HEAD', 'REVERT_HEAD^'];
const MOST_COMMITS = 100;

export function findSources(root: string, folders: GitFolders, activity: Activity): Sources {
  const { since, now, commands, wasAgentAt } = activity;
  const moves = movesBetween(folders, since, now);
  const pushed = now.stashes.filter((id) => !since.stashes.includes(id));
  const popped = since.stashes.filter((id) => !now.stashes.includes(id));
  const stashed = [...pushed, ...popped, ...(/\bstash\b/.test(commands) ? since.stashes.slice(-5) : [])];

  // `git checkout REF -- FILE` and `git merge --squash REF` leave no trace of REF but in the command.
  const words = TAKES_CONTENT.test(commands)
    ? (commands.match(/\w[\w./@{}~^-]*/g) ?? []).slice(0, MOST_COMMITS)
    : [];
  const named = /\brevert\b/.test(commands) ? words.flatMap((word) => [word, `${word}^`]) : words;
  const commits = (names: string[]): string[] =>
    objectIds(
      root,
      names.map((name) => `${name}^{commit}`),
    ).filter((id) => id !== undefined);
  const stashes = commits(stashed.flatMap((id) => [id, `${id}^3`]));
  const others = commits([...UNDER_WAY, ...named]);

  const tips = [...new Set([...moves.map(({ to }) => to), ...pushed, ...others])];
  const ancestry = (args: string[]): string[][] => {
    const listed =
      tips.length > 0
        ? tryGit(root, ['rev-list', '--parents', '--ignore-missing', `-${MOST_COMMITS}`, ...args])
        : '';
    return (listed?.match(/.+/g) ?? []).map((line) => line.split(' '));
  };
  const local = ancestry([
    ...tips,
    ...stashes,
    '--not',
    '--remotes',
    'FETCH_HEAD',
    ...(since.head ? [since.head] : []),
  ]);
  const committed = moves.filter(({ action }) => BY_HAND.test(action));
  // A commit that was pushed at once is no longer among the local ones.
  const logged = committed.length > 0 ? ancestry(['--no-walk', ...committed.map(({ to }) => to)]) : [];
  const handmade = [
    ...new Map([...local, ...logged].map(([id = '', ...parents]) => [id, { id, parents }])).values(),
  ].filter(({ id }) => {
    const move = moves.find(({ to }) => to === id);
    const isReplay = move && (REPLAYED.test(move.action) || /^merge .*Merge made/.test(move.action));
    const madeAt =
      writtenHereAt(folders, id) ?? (move && committed.includes(move) ? move.at + 999 : undefined);
    return !isReplay && madeAt !== undefined && wasAgentAt(madeAt);
  });

  const isHandmade = (id: string): boolean => handmade.some((commit) => commit.id === id);
  const checkedOut = moves.map(({ to }) => to).filter((id) => !isHandmade(id));
  const merged = handmade
    .filter(({ id }) => !stashes.includes(id))
    .flatMap(({ parents }) => parents.slice(1));
  const brought = [...checkedOut.slice(-20), ...merged, ...others].filter((id) => !isHandmade(id));
  const isFresh = (id: string): boolean =>
    local.some(([other]) => other === id) && wasAgentAt(writtenHereAt(folders, id) ?? 0);
  const elder = [...brought, ...stashes].filter((id) => !isFresh(id));
  return { brought: [...new Set(brought)], elder, landed: checkedOut.at(-1), stashes, handmade };
}

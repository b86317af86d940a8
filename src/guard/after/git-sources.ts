/** Sorts the commits that a call involved: those that existed without the agent, and those that it wrote. */
import { tryGit } from '../../project/git';
import { type GitFolders, type GitPosition, movesBetween, objectIds, writtenHereAt } from './git-history';

interface Commit {
  id: string;
  parents: string[];
  datedAt: number;
}

export interface Sources {
  /** Commits whose content git may have put into the working tree. */
  brought: string[];
  /** The last commit that git checked out. */
  landed: string | undefined;
  stashes: string[];
  /** Those of `brought` and `stashes` that were not made here during the call, not even as copies. */
  elder: string[];
  /** Commits whose content an agent chose. */
  handmade: Commit[];
}

export interface Activity {
  since: GitPosition;
  now: GitPosition;
  /** The commands of the calls in question. */
  commands: string;
  wasAgentAt: (time: number) => boolean;
}

const BY_HAND = /^(commit(?! \(cherry-pick)|am\b)/;
const REPLAYED = /^(rebase|pull|cherry-pick|revert|commit \(cherry-pick|merge .*Merge made)/;
const TAKES_CONTENT = /\b(checkout|restore|reset|merge|cherry-pick|revert|stash)\b/;
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REBASE_HEAD', 'REVERT_HEAD^'];
const MOST_COMMITS = 100;
const MOST_CHECKOUTS = 10;
/** git dates things to the second. */
const SECOND_MS = 1000;

export function findSources(root: string, folders: GitFolders, activity: Activity): Sources {
  const { since, now, commands, wasAgentAt } = activity;
  const moves = movesBetween(folders, since, now);
  const commits = (names: string[]): string[] =>
    objectIds(
      root,
      names.map((name) => `${name}^{commit}`),
    ).filter((id) => id !== undefined);
  const stashes = commits(stashesInPlay(activity).flatMap((id) => [id, `${id}^3`]));
  const named = commits([...UNDER_WAY, ...revisionsIn(commands)]);

  const pushed = now.stashes.filter((id) => !since.stashes.includes(id));
  const tips = [...moves.map(({ to }) => to), ...pushed, ...named];
  const known = ['--not', '--remotes', 'FETCH_HEAD', ...(since.head ? [since.head] : [])];
  // A fetched commit is written here too, but it is dated earlier.
  const fresh = listCommits(root, tips, known).filter(
    ({ id, datedAt }) => wasAgentAt(writtenHereAt(folders, id) ?? 0) && wasAgentAt(datedAt + SECOND_MS),
  );
  // The reflog also knows a commit that was pushed at once, or given another date.
  const committed = moves.filter(
    ({ to, at, action }) => BY_HAND.test(action) && wasAgentAt(writtenHereAt(folders, to) ?? at + SECOND_MS),
  );
  const replayed = new Set(moves.filter(({ action }) => REPLAYED.test(action)).map(({ to }) => to));
  const handmade = [
    ...fresh.filter(({ id }) => !replayed.has(id)),
    ...listCommits(
      root,
      committed.map(({ to }) => to),
      ['--no-walk'],
    ),
  ];

  const isNoneOf = (others: Commit[]) => (id: string) => !others.some((commit) => commit.id === id);
  const checkedOut = moves.map(({ to }) => to).filter(isNoneOf(handmade));
  const merged = handmade
    .filter(({ id }) => !stashes.includes(id))
    .flatMap(({ parents }) => parents.slice(1));
  const brought = [...new Set([...checkedOut.slice(-MOST_CHECKOUTS), ...merged, ...named])].filter(
    isNoneOf(handmade),
  );
  const elder = [...brought, ...stashes].filter(isNoneOf([...fresh, ...handmade]));
  return { brought, elder, landed: checkedOut.at(-1), stashes, handmade };
}

function stashesInPlay({ since, now, commands }: Activity): string[] {
  const isUnmoved = (id: string): boolean => since.stashes.includes(id) && now.stashes.includes(id);
  // `git stash apply` leaves the list as it was.
  const applied = /\bstash\b/.test(commands) ? since.stashes.slice(-MOST_CHECKOUTS) : [];
  return [...[...since.stashes, ...now.stashes].filter((id) => !isUnmoved(id)), ...applied];
}

/** `git checkout REF -- FILE` and `git merge --squash REF` leave no trace of REF but in the command. */
function revisionsIn(commands: string): string[] {
  if (!/\bgit\b/.test(commands) || !TAKES_CONTENT.test(commands)) return [];
  const words = (commands.match(/\w[\w./@{}~^-]*/g) ?? []).slice(0, MOST_COMMITS);
  return /\brevert\b/.test(commands) ? words.flatMap((word) => [word, `${word}^`]) : words;
}

function listCommits(root: string, tips: readonly string[], options: readonly string[]): Commit[] {
  if (tips.length === 0) return [];
  const args = [
    'rev-list',
    '--timestamp',
    '--parents',
    '--ignore-missing',
    `-${MOST_COMMITS}`,
    ...new Set(tips),
    ...options,
  ];
  return (tryGit(root, args)?.match(/.+/g) ?? []).map((line) => {
    const [seconds, id = '', ...parents] = line.split(' ');
    return { id, parents, datedAt: Number(seconds) * SECOND_MS };
  });
}

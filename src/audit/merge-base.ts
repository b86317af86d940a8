import { SpxError } from '../project/errors';
import { tryGit } from '../project/git';

/** The commit where this branch left `ref`. Whatever leaves that in doubt is an error. */
export function findMergeBase(root: string, ref: string): string {
  const ask = (...args: string[]): string | undefined => tryGit(root, args)?.trim();
  const isShallow = ask('rev-parse', '--is-shallow-repository');
  if (isShallow === undefined) {
    throw new SpxError(
      'SPX_GIT',
      'an audit compares commits, and git finds no repository that it can use here',
      {
        hint: 'Run "git status" to see why.',
      },
    );
  }
  if (isShallow === 'true') {
    throw new SpxError('SPX_SHALLOW', 'this is a shallow clone, so the merge base cannot be known', {
      hint: 'Run "git fetch --unshallow". With actions/checkout, set fetch-depth: 0.',
    });
  }

  const commitOf = (name: string): string | undefined =>
    ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  const commit = commitOf(ref);
  if (!commit || commit.startsWith('^')) {
    const hint = commitOf(`origin/${ref}`)
      ? `Did you mean origin/${ref}?`
      : 'Check the name, or run "git fetch".';
    throw new SpxError('SPX_NO_BASE', `git knows no commit "${ref}"`, { hint });
  }
  // Git prefers a tag, and whoever can push one could then choose what the branch is compared with.
  const candidates = ['tags', 'heads', 'remotes'].map((kind) => `refs/${kind}/${ref}`);
  const meanings = (ask('for-each-ref', '--format=%(refname)', ...candidates) ?? '')
    .split('\n')
    .filter((name) => candidates.includes(name));
  if (meanings.length > 1) {
    throw new SpxError('SPX_NO_BASE', `"${ref}" could be ${meanings.join(' or ')}`, {
      hint: 'Give the full name.',
    });
  }

  const mergeBase = ask('merge-base', commit, 'HEAD');
  if (mergeBase) return mergeBase;
  throw new SpxError('SPX_NO_BASE', `this branch shares no history with "${ref}"`, {
    hint: 'Give the branch that it will be merged into.',
  });
}

export type Matcher = (path: string) => boolean;

/**
 * Matches stored paths against globs from the config. As in `.gitignore`, a glob without a slash applies at
 * any depth, and one that names a folder covers what is in it.
 */
export async function globMatcher(globs: readonly string[] = []): Promise<Matcher> {
  if (globs.length === 0) return () => false;
  const { default: picomatch } = await import('picomatch');
  const matcherOf = (patterns: string[]): Matcher => picomatch(patterns.flatMap(widen), { dot: true });
  const included = matcherOf(globs.filter((glob) => !glob.startsWith('!')));
  const excepted = matcherOf(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => included(path) && !excepted(path);
}

function widen(glob: string): string[] {
  const trimmed = glob.replace(/\/$/, '');
  const anchored = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
  // A closing wildcard picks among files: `test/*` must not reach into `test/helpers/`.
  return /[*?][^/]*$/.test(anchored) ? [anchored] : [anchored, `${anchored}/**`];
}

/** A glob that matches exactly this path. */
export function literalGlob(path: string): string {
  return (path.includes('/') ? '' : '/') + path.replace(/[*?[\]{}()!+@|\\]/g, '\\$&');
}

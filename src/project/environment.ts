/** What a shell keeps for itself. It differs between two calls that are the same in every way that matters. */
const SHELL_BOOKKEEPING = /^(_|SHLVL|OLDPWD|PWD)$/;

/** The names of the variables that are set and match: `NAME` exactly, or `PREFIX*` by their start. */
export function variablesMatching(pattern: string): string[] {
  if (!pattern.endsWith('*')) return Object.hasOwn(process.env, pattern) ? [pattern] : [];
  const prefix = pattern.slice(0, -1);
  return Object.keys(process.env).filter((name) => name.startsWith(prefix) && !SHELL_BOOKKEEPING.test(name));
}

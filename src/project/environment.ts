/** What a shell keeps for itself. It differs between two calls that are the same in every way that matters. */
const SHELL_BOOKKEEPING = /^(_|SHLVL|OLDPWD|PWD)$/;

/** The names of the variables that are set. */
export function variableNames(): string[] {
  return Object.keys(process.env).filter((name) => !SHELL_BOOKKEEPING.test(name));
}

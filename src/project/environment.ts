/** What a shell keeps for itself. It differs between two calls that are the same in every way that matters. */
export function isShellBookkeeping(name: string): boolean {
  return /^(_|SHLVL|OLDPWD|PWD)$/.test(name);
}

/** The names of the other variables that are set. */
export function variableNames(): string[] {
  return Object.keys(process.env).filter((name) => !isShellBookkeeping(name));
}

import type { Variables } from './variables';

const MASK = '***';

const SECRET_NAME =
  /secret|passw|passphrase|credential|token|apikey|cookie|bearer|authoriz|private|(^|[^a-z])(keys?|auth|jwt|pwd|pass|pin|otp|session|dsn)([^a-z]|$)/;
const SECRET_VALUE =
  /^(sk-[\w-]{16}|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA[A-Z\d]{16}|AIza|eyJ[\w-]+\.|Bearer |-----BEGIN |\w+:\/\/[^/\s:]*:[^/\s]+@)/;

/** Masking a shorter value wherever it occurs would garble the text, and give the value away. */
const SHORTEST_MASKED = 4;

export function isSecret(name: string, value: string): boolean {
  return (
    SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase()) || SECRET_VALUE.test(value)
  );
}

/** Each test of a run needs its secrets, and looking through every variable each time would make it quadratic. */
const secretsOf = new WeakMap<Variables, Set<string>>();

function secretsIn(variables: Variables): string[] {
  if (!secretsOf.has(variables)) {
    secretsOf.set(variables, new Set());
    for (const [name, value] of Object.entries(variables)) noteSaved(variables, name, value);
  }
  return [...(secretsOf.get(variables) ?? [])];
}

/** For `setVariable`. */
export function noteSaved(variables: Variables, name: string, value: string): void {
  if (isSecret(name, value)) secretsOf.get(variables)?.add(value.trim());
}

export type Mask = (text: string) => string;

/** Hides the value of each secret-looking variable in a text, also where JSON or a URL has escaped it. */
export function maskerFor(...sets: Variables[]): Mask {
  const forms = sets
    .flatMap(secretsIn)
    .filter((value) => value.length >= SHORTEST_MASKED)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(Buffer.from(value).toString()),
    ]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

export function maskVariables(variables: Variables): Variables {
  const mask = maskerFor(variables);
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, isSecret(name, value) ? MASK : mask(value)]),
  );
}

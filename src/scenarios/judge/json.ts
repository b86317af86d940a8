export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value of a JSON text, or `undefined` if it is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The JSON that a response is, or that it wraps in prose or a code fence, as agents do. */
export function jsonIn(response: string): unknown {
  const between = (open: string, close: string): [start: number, text: string] => {
    const start = response.indexOf(open);
    return [start, start === -1 ? '' : response.slice(start, response.lastIndexOf(close) + 1)];
  };
  const fenced = response.split('```').flatMap((part, i) => (i % 2 ? part.replace(/^json\w*/i, '') : []));
  const bracketed = [between('{', '}'), between('[', ']')].sort(([a], [b]) => a - b).map(([, text]) => text);
  for (const candidate of [response, ...fenced, ...bracketed]) {
    const value = tryJson(candidate.trim());
    if (value !== undefined) return value;
  }
  return undefined;
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

/** A key or an index. `null` is `*`: any item. */
export type PathStep = string | null;

const STEP = /\.((?:\$\{[^{}]*\}|[^.[\]])+)|\[(?:(-?\d+|\*|\$\{[^{}]*\})|"([^"]*)"|'([^']*)')\]/gy;

/** Reads `$.items[0].name`, `items.0.name`, `items[*].name` and `$["a.b"]`. */
export function parsePath(path: string): PathStep[] {
  const steps = path
    .replace(/^\$(?=[.[]|$)/, '')
    .replace(/^\.(?=\[|$)/, '')
    .replace(/^(?=[^.[])/, '.');
  const matches = [...steps.matchAll(STEP)];
  if (matches.map(([step]) => step).join('') !== steps) {
    throw new Error(`"${path}" is not a path such as items[0].name, items[*].name or $["a.b"]`);
  }
  return matches.map(([, key, index, doubleQuoted, singleQuoted]) =>
    (key ?? index) === '*' ? null : (key ?? index ?? doubleQuoted ?? singleQuoted ?? ''),
  );
}

/** Every value at a path: none if it leads nowhere, and several only through `*`. */
export function valuesAt(data: unknown, path: PathStep[]): unknown[] {
  return path.reduce<unknown[]>((values, step) => values.flatMap((value) => childrenAt(value, step)), [data]);
}

function childrenAt(value: unknown, step: PathStep): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  if (step === null) return Object.values(value);
  const key = Array.isArray(value) && /^-\d+$/.test(step) ? String(value.length + Number(step)) : step;
  return Object.hasOwn(value, key) ? [(value as Record<string, unknown>)[key]] : [];
}

/** A value as a variable holds it. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

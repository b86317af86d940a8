/** Reads what `package.json` and `tsconfig.json` say of resolution. Their faults are the runner's to report. */
import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';

type Fields = Record<string, unknown>;

export interface TypeScriptConfig {
  /** The configs that it extends or refers to. */
  linked: string[];
  /** The folders in which any bare name is looked for before the packages. */
  searched: string[];
  /** An alias has several targets, so a new file in an earlier one takes over. */
  hasFallbacks: boolean;
}

export function parseLeniently(text: string): Fields {
  return fieldsOf(parseJsonc(text, [], { allowTrailingComma: true }));
}

/** Every string in a JSON value, at any depth. */
export function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(fieldsOf(value)).flatMap(textsIn);
}

export function readTypeScriptConfig(text: string): TypeScriptConfig {
  const config = parseLeniently(text);
  const { baseUrl, paths } = fieldsOf(config.compilerOptions);
  const bases = textsIn(baseUrl);
  const forAnyName = textsIn(fieldsOf(paths)['*']).map((target) => posix.join(...bases, target, '..'));
  return {
    linked: textsIn([config.extends, config.references]),
    searched: [...bases, ...forAnyName],
    hasFallbacks: Object.values(fieldsOf(paths)).some((targets) => textsIn(targets).length > 1),
  };
}

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

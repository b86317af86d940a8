import type { Config } from '../project/config/schema';
import { globMatcher } from '../project/glob';
import type { Wanted } from './resolution';

export interface Declared {
  wanted: Wanted[];
  /** Paths were declared, so the config vouches for whatever could not be observed. */
  isComplete: boolean;
}

/** What the config says that each test file depends on. */
export async function declaredInputs({ runners = [], tests }: Config): Promise<(file: string) => Declared> {
  const rules = [
    ...runners.map(({ files, inputs, env }) => ({ files, paths: inputs, env })),
    ...(tests?.inputs ?? []),
  ];
  const matchers = await Promise.all(rules.map((rule) => globMatcher(rule.files)));
  return (file) => {
    const applying = rules.filter((_, position) => matchers[position]?.(file));
    const wanted = applying.flatMap(({ paths, env = [] }): Wanted[] => [
      ...(paths?.length ? [['declared', JSON.stringify(paths)] as const] : []),
      ...env.map((name) => ['env', name] as const),
    ]);
    return { wanted, isComplete: applying.some((rule) => rule.paths !== undefined) };
  };
}

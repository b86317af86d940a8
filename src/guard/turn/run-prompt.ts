/** The prompts that steer a scenario run. Each counts only as a whole prompt. Pure. */
import { parseArgs } from 'node:util';
import { errorMessage, usageError } from '../../project/errors';
import type { Filters } from '../../scenarios/suite/model';

export interface RunRequest extends Filters {
  suite?: string | undefined;
  /** Feed each test as soon as the one before it is judged. */
  auto?: boolean | undefined;
  /** The answer to the offer, given in advance. */
  resume?: boolean | undefined;
  reset?: boolean | undefined;
}

const WORDS = ['next', 'skip', 'validate', 'abort', 'status', 'vars', 'report', 'resume', 'reset'] as const;
const SHORT: Record<string, RunWord> = { n: 'next', s: 'skip', v: 'validate', a: 'abort' };
export type RunWord = (typeof WORDS)[number];

const USAGE = '/run-tests [SUITE] [--auto] [--category C] [--tag T] [--filter GLOB] [--resume | --reset]';

export function readRunWord(prompt: string): RunWord | undefined {
  const word = prompt.trim().toLowerCase();
  return WORDS.find((known) => known === word || known === SHORT[word]);
}

/** Codex has no commands of a project's own, so the slash is optional. Without it, a sentence is no request. */
export function readRunRequest(prompt: string): RunRequest | undefined {
  const [, slash, rest] = /^(\/(?:spx:)?)?run-tests((?:[ \t].*)?)$/.exec(prompt.trim()) ?? [];
  if (rest === undefined) return undefined;
  const args = (rest.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
  const [flag, values] = [{ type: 'boolean' }, { type: 'string', multiple: true }] as const;
  const options = { auto: flag, resume: flag, reset: flag, category: values, tag: values, filter: values };
  try {
    const { values: given, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [suite, extra] = positionals;
    if (extra !== undefined) throw new Error('it takes one suite at most');
    return slash || suite === undefined || /\.(json|ya?ml)$/.test(suite) ? { ...given, suite } : undefined;
  } catch (error) {
    if (!slash) return undefined;
    throw usageError(`/run-tests: ${errorMessage(error).split('. ')[0]}`, `Usage: ${USAGE}`);
  }
}

import { errorCode, errorMessage } from '../../project/errors';
import { translatePattern } from './python-regex';

/** For one search. Only a pattern that backtracks without end comes near it. */
const TIME_LIMIT_MS = 2000;

export interface CompiledRegex {
  regex: RegExp;
  /** The name of each capture group in order, or `undefined` for one that has none. */
  groups: (string | undefined)[];
}

/** A search that gave no answer, which is neither a match nor the lack of one. */
export class RegexFailure extends Error {}

export function compileRegex(pattern: string): CompiledRegex {
  try {
    const { source, ignoreCase, groups } = translatePattern(pattern);
    return { regex: new RegExp(source, ignoreCase ? 'iu' : 'u'), groups };
  } catch (error) {
    // The engine's message quotes the translation, which the user never wrote.
    const reason = errorMessage(error).replace(/^Invalid regular expression: .*: /s, '');
    throw new RegexFailure(`invalid regex /${pattern}/: ${reason}`);
  }
}

export interface Match {
  /** The group called `preferred` if there is one, otherwise the first group that took part. */
  captured: string | undefined;
  isNamed: boolean;
}

/** Like Python's `re.search`, with a time limit. */
export function search(pattern: string, text: string, preferred?: string): Match | undefined {
  const { regex, groups } = compileRegex(pattern);
  const match = execWithinLimit(regex, text, pattern);
  if (!match) return undefined;
  const values = groups.map((_, i) => match.groups?.[`g${i + 1}`]);
  const named = preferred === undefined ? -1 : groups.indexOf(preferred);
  return {
    captured: named === -1 ? values.find((value) => value !== undefined) : values[named],
    isNamed: named !== -1,
  };
}

let sandbox: { exec?: () => RegExpExecArray | null } | undefined;

function execWithinLimit(regex: RegExp, text: string, pattern: string): RegExpExecArray | null {
  const vm = process.getBuiltinModule('node:vm');
  sandbox ??= vm.createContext();
  sandbox.exec = () => regex.exec(text);
  try {
    return vm.runInContext('exec()', sandbox, { timeout: TIME_LIMIT_MS }) as RegExpExecArray | null;
  } catch (error) {
    const timedOut = errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const reason = timedOut ? `timed out after ${TIME_LIMIT_MS / 1000} s` : 'is too large to run';
    throw new RegexFailure(`regex /${pattern}/ ${reason} on this response. Simplify it.`);
  }
}

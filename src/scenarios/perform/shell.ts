import { errorCode } from '../../project/errors';
import { type ProcessResult, runProcess, shellCommand } from '../../project/process';
import type { Observation } from '../judge/judge';
import { createVariables, referencesIn } from '../judge/variables';
import { abnormalEnd, type Attempt } from './attempt';

/** A captured value must not decide which programs run. Such a variable is still there as `${name}`. */
const STEERS_PROGRAMS = /^(PATH|HOME|IFS|ENV|PS4|SHELLOPTS|NODE_OPTIONS|(BASH|LD|DYLD)_.*|PYTHON.*)$/;
/** Systems limit the environment's size. A longer value goes only to the commands that name it. */
const LONGEST_EXPORTED = 32_000;
/** Each variable slows the start of a process, so giving all to each command would make a long run quadratic. */
const LATEST_EXPORTED = 100;

export async function runCommand(written: string, attempt: Attempt): Promise<Observation> {
  const { root, lookup, timeoutMs, signal } = attempt;
  let command = { line: written, env: {} };
  if (referencesIn(written).some((name) => lookup(name) !== undefined)) {
    const { bindVariables, UnsafeValue } = await import('./shell-variables');
    try {
      command = bindVariables(written, lookup);
    } catch (error) {
      if (!(error instanceof UnsafeValue)) throw error;
      return { text: '', error: error.message };
    }
  }
  const env = Object.assign(environmentFor(written, attempt), command.env);
  try {
    return observe(
      await runProcess(shellCommand(command.line), { cwd: root, env, timeoutMs, signal }),
      attempt,
    );
  } catch (error) {
    if (errorCode(error) !== 'E2BIG' && errorCode(error) !== 'ERR_INVALID_ARG_VALUE') throw error;
    return { text: '', error: 'a value is too long to pass to a command, or holds a NUL character' };
  }
}

function environmentFor(line: string, { variables, inherited }: Attempt): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = createVariables(process.env);
  const names = [
    ...Object.keys(variables).slice(-LATEST_EXPORTED),
    ...inherited,
    ...(line.match(/\w+/g) ?? []),
  ];
  for (const name of names) {
    const value = variables[name];
    if (value === undefined) continue;
    const fits = !name.includes('=') && !value.includes('\0') && value.length <= LONGEST_EXPORTED;
    if (fits && !STEERS_PROGRAMS.test(name)) env[name] = value;
  }
  return env;
}

function observe(result: ProcessResult, attempt: Attempt): Observation {
  const { stdout, stderr, exitCode } = result;
  const separator = stdout && stderr && !stdout.endsWith('\n') ? '\n' : '';
  return {
    text: stdout + separator + stderr,
    data: stdout,
    exitCode: exitCode ?? undefined,
    error: abnormalEnd('the command', result, attempt),
  };
}

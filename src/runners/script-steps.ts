/** The parts of a package's script that can be run on their own. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { SyntaxNode } from 'unbash';
import { foldersUpwards } from '../project/paths';
import { isUnknown, type Shell } from './script-words';

/** A command that starts no runner, or several that only make sense together, such as `a || b`. */
export interface Step {
  /** As it is written, for `sh`. */
  line: string;
  /** The simple commands in it, each with the scripts that led there. */
  calls: { words: string[]; scripts: string[] }[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** It has the folder and variables that it would have in the script. Otherwise it could do anything. */
  standsAlone: boolean;
}

/** A package's `PATH`. In a workspace, its programs may be installed further up. */
export function withLocalPrograms(folder: string): NodeJS.ProcessEnv {
  const folders = foldersUpwards(folder).map((above) => join(above, 'node_modules/.bin'));
  const present = folders.filter((bin, level) => level === 0 || existsSync(bin));
  return { PATH: [...present, process.env.PATH].join(delimiter) };
}

/** Replaces the steps from a position on with the one that holds them all. */
export function gather(steps: (Step | null)[], from: number, whole: Step): void {
  const calls = steps.splice(from).flatMap((step) => step?.calls ?? []);
  steps.push({ ...whole, calls: calls.length > 0 ? calls : whole.calls });
}

export function isSequence(node: SyntaxNode): boolean {
  const isCondition = (part: SyntaxNode): boolean =>
    part.type === 'TestCommand' || (part.type === 'Command' && /^(test|\[)$/.test(part.name?.value ?? ''));
  if (node.type === 'AndOr') return !node.operators.includes('||') && !node.commands.some(isCondition);
  return /^(Script|Statement|CompoundList|Subshell)$/.test(node.type);
}

export function stepOf(
  { pos, end }: SyntaxNode,
  state: Shell & { line: string; loader: string[] },
  calls: Step['calls'],
): Step {
  const { cwd, env, unexported, unfollowed, loader } = state;
  const line = state.line.slice(pos, end);
  const standsAlone =
    unfollowed.length + loader.length === 0 && !isUnknown(cwd) && !/\$\{?(npm_|INIT_CWD)/.test(line);
  return { line, calls, cwd, env: { ...unexported, ...env }, standsAlone };
}

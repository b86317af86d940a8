/** `spx init` and `spx uninstall`, each as a list of parts. */
import { installMergeDriver, uninstallMergeDriver } from '../../audit/merge/install';
import type { Project } from '../../project/project';
import type { SetupResult } from '../../project/setup';
import { installShim } from '../../scenarios/shim';
import { initTree } from '../../tree/init';
import { HOOK_FILE, type Host } from '../protected';
import { installHooks, readSettings, uninstallHooks } from './install';

export interface SetupOptions {
  /** The hosts whose hooks are wanted, or no longer wanted. */
  agents?: readonly Host[] | undefined;
  /** Ends the test runners that are asked for their tests. */
  signal?: AbortSignal | undefined;
}

type Part = () => SetupResult | Promise<SetupResult>;

/** Sets a project up. Running it again changes nothing. */
export async function init(
  project: Project,
  { agents = [], signal }: SetupOptions = {},
): Promise<SetupResult> {
  // A settings file that cannot be read is refused before anything is written.
  for (const host of agents) readSettings(project.root, HOOK_FILE[host]);
  return runParts([
    () => initTree(project, signal),
    () => installShim(project),
    () => installMergeDriver(project),
    ...agents.map((host) => () => installHooks(project, host)),
  ]);
}

/** Takes out the hooks of the named hosts, or else all hooks and the merge driver. The claims and their evidence stay. */
export function uninstall(project: Project, { agents }: SetupOptions = {}): Promise<SetupResult> {
  return runParts([
    () => uninstallHooks(project, agents),
    ...(agents ? [] : [() => uninstallMergeDriver(project)]),
  ]);
}

async function runParts(parts: readonly Part[]): Promise<SetupResult> {
  const results: SetupResult[] = [];
  for (const part of parts) results.push(await part());
  return {
    changed: results.flatMap(({ changed }) => changed),
    notes: results.flatMap(({ notes }) => notes),
    next: results.findLast(({ next }) => next)?.next,
  };
}

import { runProcess, shellCommand } from '../../project/process';
import type { Project } from '../../project/project';
import type { Feature, Verify } from '../list/model';
import type { BrowserSession } from './browser';
import { type CheckResult, failure, PASSED } from './result';

export type CheckedFeature = Feature & { verify: Verify };

export interface Checker {
  /** Performs an entry's `verify`. It stores nothing about the entry. */
  check(feature: CheckedFeature): Promise<CheckResult>;
  close(): Promise<void>;
}

const RUN_SECONDS = 600;

export function hasCheck(feature: Feature): feature is CheckedFeature {
  return feature.verify !== undefined;
}

/** Readies what these entries' checks need, so that a missing browser is reported before any of them runs. */
export async function openChecker(
  project: Project,
  features: readonly Feature[],
  signal?: AbortSignal,
): Promise<Checker> {
  let session: BrowserSession | undefined;
  const browser = async (): Promise<BrowserSession> =>
    (session ??= (await import('./browser')).openBrowser(project, signal));
  if (features.some(({ verify }) => verify && 'url' in verify)) await browser();
  return {
    async check({ id, verify }) {
      if ('run' in verify) return checkCommand(project, id, verify, signal);
      if ('node' in verify) return (await import('./node')).checkNode(project, verify.node, signal);
      if ('scenario' in verify)
        return (await import('./scenario')).checkScenario(project, verify.scenario, signal);
      return (await browser()).visit(verify);
    },
    close: async () => session?.close(),
  };
}

async function checkCommand(
  { root, config }: Project,
  id: string,
  { run, timeout = config.features?.timeout ?? RUN_SECONDS }: Extract<Verify, { run: string }>,
  signal: AbortSignal | undefined,
): Promise<CheckResult> {
  const env = { ...process.env, SPX_FEATURE: id.replaceAll('\0', '') };
  const result = await runProcess(shellCommand(run), { cwd: root, env, timeoutMs: timeout * 1000, signal });
  const output = result.stdout + result.stderr;
  if (result.timedOut) return failure(`the command timed out after ${timeout} s`, output);
  if (result.exitCode === null) return failure(`the command was ended by ${result.signal}`, output);
  return result.exitCode === 0 ? PASSED : failure(`the command exited with ${result.exitCode}`, output);
}

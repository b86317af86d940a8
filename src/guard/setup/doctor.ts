/** Proves that the hooks would fire: they are in place, the host would run them, and running them denies a write. */
import { join } from 'node:path';
import { LOCAL_STATE } from '../../project/local-state';
import { runProcess, shellCommand } from '../../project/process';
import type { Project } from '../../project/project';
import { HOOK_FILE, type Host, HOSTS } from '../protected';
import { type HookEntry, pluginSetting, spxEntries } from '../rules/hook-entries';
import { hookCommand, hookGroups } from './hook-config';
import { withoutPackageBins } from './host-path';
import { readSettings } from './install';
import { type Fault, settingsAt, settingsFiles, trustFaults } from './trust';

export interface HostHealth {
  host: Host;
  ok: boolean;
  /** The file that installs the hooks, or `plugin`. */
  installedBy: string | undefined;
  faults: Fault[];
}

export interface DoctorResult {
  ok: boolean;
  /** The hosts that have hooks here, or those asked about. */
  hosts: HostHealth[];
}

const PROBE_SECONDS = 60;

export async function doctor(
  { root }: Pick<Project, 'root'>,
  { hosts }: { hosts?: readonly Host[] | undefined } = {},
): Promise<DoctorResult> {
  const all = await Promise.all((hosts ?? HOSTS).map((host) => examine(root, host)));
  const shown = hosts ? all : all.filter(({ installedBy }) => installedBy !== undefined);
  return { ok: shown.length > 0 && shown.every(({ ok }) => ok), hosts: shown };
}

async function examine(root: string, host: Host): Promise<HostHealth> {
  const entries = spxEntries(readSettings(root, HOOK_FILE[host]).settings);
  const plugins = settingsFiles(root, host).flatMap((path) => pluginSetting(settingsAt(path)) ?? []);
  const installedBy =
    entries.length > 0 ? HOOK_FILE[host] : host === 'claude' && plugins[0] ? 'plugin' : undefined;
  const install = `Run: spx init --agent ${host}`;
  if (!installedBy)
    return {
      host,
      ok: false,
      installedBy,
      faults: [{ problem: 'the hooks are not installed', fix: install }],
    };

  const events = Object.keys(hookGroups(host, ''));
  const missing =
    entries.length > 0 ? events.filter((event) => !entries.some((entry) => entry.event === event)) : [];
  const commands = new Set(entries.length > 0 ? entries.map(commandOf) : [hookCommand(host, true)]);
  const probes = await Promise.all([...commands].map((command) => probe(root, host, command)));
  const faults = [
    ...(missing.length > 0 ? [{ problem: `there is no hook for ${missing.join(', ')}`, fix: install }] : []),
    ...trustFaults(root, host, entries),
    ...probes.flat(),
  ];
  return { host, ok: faults.length === 0, installedBy, faults };
}

function commandOf({ handler: { command, args } }: HookEntry): string {
  return Array.isArray(args)
    ? [command, ...args].map((word) => `"${String(word)}"`).join(' ')
    : String(command);
}

/** Runs the configured command as the host would, on a call that must be denied. */
async function probe(root: string, host: Host, command: string): Promise<Fault[]> {
  const payload = {
    session_id: 'spx-doctor',
    cwd: root,
    hook_event_name: host === 'gemini' ? 'BeforeTool' : 'PreToolUse',
    tool_name: host === 'gemini' ? 'run_shell_command' : 'Bash',
    tool_input: { command: `echo > ${join(LOCAL_STATE, 'probe')}` },
  };
  const { stdout, stderr, timedOut } = await runProcess(shellCommand(command), {
    cwd: root,
    input: JSON.stringify(payload),
    env: { ...process.env, PATH: hostPath(), CLAUDE_PROJECT_DIR: root, GEMINI_PROJECT_DIR: root },
    timeoutMs: PROBE_SECONDS * 1000,
  });
  const failure = /the guard failed \((.*?)\)\. Until/.exec(stdout)?.[1];
  if (failure !== undefined)
    return [{ problem: `the guard fails: ${failure}`, fix: 'Remove that cause, then run: spx doctor' }];
  if (/"decision":"(block|deny)"/.test(stdout)) return [];
  if (/not found|No such file/i.test(stderr)) {
    const fix = `Run "npm install --global spx-ledger". For an install in the project, run: spx uninstall && spx init --agent ${host}`;
    return [{ problem: `spx is not found by the hook's command: ${command}`, fix }];
  }
  const outcome = timedOut
    ? 'gave no answer'
    : `did not deny a forbidden write. ${stderr.trim().split('\n')[0]}`.trim();
  return [
    {
      problem: `"${command}" ${outcome}`,
      fix: 'Check that "spx" is the program of spx-ledger, as another package has one too.',
    },
  ];
}

function hostPath(): string | undefined {
  const isRunByNpm = process.env.npm_lifecycle_event !== undefined || process.env.npm_command === 'exec';
  return isRunByNpm ? withoutPackageBins(process.env.PATH) : process.env.PATH;
}

import { SpxError, usageError } from '../../project/errors';
import type { Project } from '../../project/project';
import { which } from '../../project/which';
import { AGENTS, type AgentName } from './agents';

export interface AgentOptions {
  /** Default: the config's, then the first of claude, codex and gemini on PATH. */
  agent?: AgentName | undefined;
  /** Extra arguments for that client. */
  agentArgs?: string[] | undefined;
  /** A shell command in place of a client: the prompt on stdin, the response on stdout. */
  agentCommand?: string | undefined;
}

export type Agent = { name: AgentName; args: string[] } | { command: string };

export function noAgent(cause: string, hint: string): SpxError {
  return new SpxError('SPX_NO_AGENT', cause, { hint });
}

export function chooseAgent({ config }: Project, options: AgentOptions): Agent {
  if (options.agent && options.agentCommand !== undefined) {
    throw usageError('--agent and --agent-command cannot be used together');
  }
  const settings = config.scenarios ?? {};
  const command = options.agentCommand ?? (options.agent ? undefined : settings.agent_command);
  if (command !== undefined) return { command };

  const asked = options.agent ?? settings.agent;
  const name = (asked ? [asked] : AGENTS).find((candidate) => which(candidate));
  if (!name) {
    throw noAgent(
      `an action test needs an agent, and ${asked ? `${asked} is not` : `none of ${AGENTS.join(', ')} is`} on PATH`,
      'Install one, or name a command that answers prompts: --agent-command CMD, or scenarios.agent_command in spx.config.yaml.',
    );
  }
  // The config's arguments are written for the config's client.
  const configured = (settings.agent ?? name) === name ? (settings.agent_args ?? []) : [];
  return { name, args: [...configured, ...(options.agentArgs ?? [])] };
}

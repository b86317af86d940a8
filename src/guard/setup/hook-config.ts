/** What spx adds to each host's project config. It holds no path of this machine, so it can be committed. */
import type { Host } from '../protected';

export interface HookGroup {
  matcher?: string;
  hooks: [{ type: 'command'; command: string; timeout: number; name?: string }];
}

/** Lets `/run-tests --auto` feed a whole suite to an agent that answers without tools. */
export const CLAUDE_CAP = { name: 'CLAUDE_CODE_STOP_HOOK_BLOCK_CAP', value: '10000' };

const TOOL_SECONDS = 120;
/** A prompt or the end of a turn can perform the `run` and `mcp` tests of a suite. */
const TURN_SECONDS = 1800;

/** Each event, with the tools that it is wanted for. Every result is wanted, for `tool_called`. */
const EVENTS: Record<Host, Record<string, string | undefined>> = {
  claude: {
    SessionStart: undefined,
    UserPromptSubmit: undefined,
    PreToolUse: '^(Bash|PowerShell|Monitor|Edit|MultiEdit|Write|mcp__.*)$',
    PostToolUse: undefined,
    PostToolUseFailure: undefined,
    Stop: undefined,
  },
  codex: {
    SessionStart: undefined,
    UserPromptSubmit: undefined,
    PreToolUse: undefined,
    PostToolUse: undefined,
    Stop: undefined,
  },
  gemini: {
    SessionStart: undefined,
    BeforeAgent: undefined,
    BeforeTool: '^(run_shell_command|replace|write_file|mcp_.*)$',
    AfterTool: undefined,
    AfterAgent: undefined,
  },
};

/** `isLocal` says that spx is one of the project's own packages. It is called directly, as npx is slow. */
export function hookCommand(host: Host, isLocal: boolean): string {
  const programs = {
    claude: 'PATH="$CLAUDE_PROJECT_DIR/node_modules/.bin:$PATH" spx',
    codex: 'PATH="node_modules/.bin:$(git rev-parse --show-toplevel)/node_modules/.bin:$PATH" spx',
    gemini: 'node_modules/.bin/spx',
  };
  const command = `${isLocal ? programs[host] : 'spx'} hook ${host}`;
  // Gemini CLI takes "command not found" for a denial, which would stop a teammate who has no spx.
  return host === 'gemini' ? `${command} || exit 1` : command;
}

export function hookGroups(host: Host, command: string): Record<string, HookGroup> {
  const groups = Object.entries(EVENTS[host]).map(([event, matcher]): [string, HookGroup] => {
    const seconds = event.includes('Tool') ? TOOL_SECONDS : TURN_SECONDS;
    const timing = host === 'gemini' ? { name: 'spx', timeout: seconds * 1000 } : { timeout: seconds };
    return [event, { ...(matcher && { matcher }), hooks: [{ type: 'command', command, ...timing }] }];
  });
  return Object.fromEntries(groups);
}

/** Makes `/run-tests` known to the host. The hook does the work. */
export const COMMAND_FILES: Partial<Record<Host, { file: string; text: string }>> = {
  claude: {
    file: '.claude/commands/run-tests.md',
    text: `---
description: Run a scenario suite in this conversation, judged by spx
argument-hint: '[SUITE] [--auto] [--category C] [--tag T] [--filter GLOB]'
disable-model-invocation: true
---

spx has added a test to this message. Perform it, and reply with its outcome.

If no message from spx is there, its hooks are not running: say so, and suggest \`spx doctor\`.
`,
  },
  gemini: {
    file: '.gemini/commands/run-tests.toml',
    text: `description = "Run a scenario suite in this conversation, judged by spx"
prompt = "run-tests {{args}}"
`,
  },
};

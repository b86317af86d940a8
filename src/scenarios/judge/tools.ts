import type { Expectation } from '../suite/model';
import { clip } from './excerpt';
import { checkText, type Context, type Finding, hasData } from './text';
import { fill, fillData } from './variables';

/** A call that a tool really received. One that the client refused to make is not a call. */
export interface ToolCall {
  /** As the client names it, such as `Bash` or `mcp__memory__read_graph`. */
  name: string;
  input?: unknown;
  output?: string | undefined;
}

type ToolExpectation = Extract<Expectation, { kind: 'tool_called' | 'tool_output' }>;

/** One suite serves every client, so an MCP tool goes by its own name and any client's shell by `Bash`. */
function isCallOf(wanted: string, { name }: ToolCall): boolean {
  const canonical = (tool: string): string =>
    tool === 'run_shell_command' ? 'Bash' : tool.replace(/__/g, '_');
  return canonical(name) === canonical(wanted) || (name.startsWith('mcp__') && name.endsWith(`__${wanted}`));
}

export function checkTools(
  expectation: ToolExpectation,
  calls: ToolCall[] | undefined,
  context: Context,
): Finding {
  const tool = expectation.tool && fill(expectation.tool, context.lookup);
  const wanted = `expected a call of ${tool ?? 'a tool'}`;
  if (!calls) {
    const way = 'Send the action through a client: spx scenario run-all --agent claude, or /run-tests';
    return {
      failure: () => `${wanted}, but ${expectation.kind} needs tool calls and none were observed. ${way}`,
    };
  }
  const matching = calls.filter((call) => tool === undefined || isCallOf(tool, call));
  if (matching.length === 0) {
    const names = [...new Set(calls.map(({ name }) => name))].join(', ');
    return { failure: () => `${wanted}, got ${names ? `calls of ${names}` : 'no tool calls'}` };
  }
  if (expectation.kind === 'tool_output') return checkOutputs(expectation, matching, context);

  const { arguments: written = {} } = expectation;
  if (matching.some(({ input }) => hasData(input, written, context.lookup))) return {};
  return {
    failure(mask) {
      const show = (input: unknown): string => clip(mask(JSON.stringify(input ?? {})), 300);
      return `${wanted} with ${show(fillData(written, context.lookup))}, got ${show(matching.at(-1)?.input)}`;
    },
  };
}

/** One call's output must meet all that is sought, and no call's output may hold what is forbidden. */
function checkOutputs(
  { expect }: Extract<Expectation, { kind: 'tool_output' }>,
  calls: ToolCall[],
  context: Context,
): Finding {
  const reports = calls.map(({ name, output }) => {
    const findings = expect.map((check): Finding => {
      if (output === undefined) return { failure: () => 'the client did not report it' };
      return checkText(check, { text: output }, context);
    });
    const isForbidden = findings.some(({ failure }, i) => failure && expect[i]?.kind === 'not_contains');
    return { name, findings, isForbidden, failures: findings.flatMap(({ failure }) => failure ?? []) };
  });
  const deciding =
    reports.find(({ isForbidden }) => isForbidden) ??
    reports.reduce((best, report) => (report.failures.length <= best.failures.length ? report : best));
  const captures = deciding.findings.flatMap((finding) => finding.captures ?? []);
  const [failure] = deciding.failures;
  return { captures, failure: failure && ((mask) => `output of ${deciding.name}: ${failure(mask)}`) };
}

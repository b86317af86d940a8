import { type CallToolResult, Client, ProtocolError } from '@modelcontextprotocol/client';
import { errorMessage } from '../../project/errors';
import { VERSION } from '../../project/package';
import { interruptedError } from '../../project/process';
import { tryJson, valuesAt } from '../judge/json';
import type { Observation } from '../judge/judge';
import { fill, fillData } from '../judge/variables';
import type { Server, ToolTask } from '../suite/model';
import { type Attempt, timedOut } from './attempt';
import { GroupTransport } from './mcp-transport';
import { withEnvironment } from './servers';

/** A test's timeout is for its call. `npx` may have to download the server first. */
const START_TIMEOUT_MS = 60_000;

interface Connection {
  client: Client;
  transport: GroupTransport;
}

/** The MCP servers of one run. Each starts with its first call and serves all the later ones. */
export class ServerPool {
  private readonly connections = new Map<string, Connection>();

  async call(server: Server, task: ToolTask, attempt: Attempt): Promise<Observation> {
    const { root, lookup, timeoutMs, signal } = attempt;
    const key = JSON.stringify(server);
    const known = this.connections.get(key);
    const { client, transport } = known ?? {
      client: new Client({ name: 'spx', version: VERSION }),
      transport: new GroupTransport(withEnvironment(server), root),
    };
    this.connections.set(key, { client, transport });
    let isConnected = known !== undefined;
    try {
      if (!known) await client.connect(transport, { timeout: Math.max(timeoutMs, START_TIMEOUT_MS), signal });
      isConnected = true;
      const [name, options] = [fill(task.tool, lookup), { timeout: timeoutMs, signal }];
      const input = fillData(task.arguments, lookup);
      if (mayNeedTypes(task.arguments, input)) {
        const { tools } = await client.listTools(undefined, options);
        restoreTypes(input, task.arguments, tools.find((tool) => tool.name === name)?.inputSchema);
      }
      return observe(name, input, await client.callTool({ name, arguments: input }, options));
    } catch (error) {
      if (isConnected && error instanceof ProtocolError) return { text: error.message, exitCode: 1 };
      const hadEnded = transport.lastWords !== undefined;
      // The next test gets a new server, as this one may still be at work on the call.
      this.connections.delete(key);
      await transport.close();
      if (signal?.aborted) throw interruptedError();
      const reason = errorMessage(error);
      const text = transport.lastWords ?? '';
      if (!isConnected)
        return {
          text,
          error: `the MCP server ${server.command} did not start${hadEnded ? '' : `: ${reason}`}`,
        };
      if (hadEnded) return { text, error: `the MCP server ${server.command} ended before it answered` };
      return {
        text,
        error: /timed out/i.test(reason) ? timedOut('the call', attempt) : `the call failed: ${reason}`,
      };
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.connections.values()].map(({ transport }) => transport.close()));
  }
}

type Arguments = Record<string, unknown>;

function mayNeedTypes(written: Arguments, input: Arguments): boolean {
  return Object.keys(input).some((key) => typedValue(written[key], input[key]) !== undefined);
}

/** The number, boolean, list or object that a variable filled in as text. */
function typedValue(written: unknown, filled: unknown): unknown {
  return typeof filled === 'string' && filled !== written ? tryJson(filled) : undefined;
}

/** Variables are text, so `id: ${id}` becomes a number only where the tool's schema asks for one. */
function restoreTypes(input: Arguments, written: Arguments, schema: unknown): void {
  for (const key of Object.keys(input)) {
    const types = [['type'], ['anyOf', null, 'type']]
      .flatMap((path) => valuesAt(schema, ['properties', key, ...path]))
      .flat();
    const value = typedValue(written[key], input[key]);
    if (value !== undefined && types.length > 0 && !types.includes('string')) input[key] = value;
  }
}

function observe(
  name: string,
  input: unknown,
  { content, structuredContent: json, isError }: CallToolResult,
): Observation {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource')
      return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}]`;
    return part.type === 'resource_link' ? `[${part.uri}]` : `[${part.mimeType}]`;
  });
  const text = parts.length > 0 || json === undefined ? parts.join('\n') : JSON.stringify(json);
  return { text, json, exitCode: isError ? 1 : 0, toolCalls: [{ name, input, output: text }] };
}

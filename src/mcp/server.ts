/** Serves the operations over stdio. Nothing else may be written to stdout while it runs. */
import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { asSpxError } from '../project/errors';
import { VERSION } from '../project/package';
import { openProject } from '../project/project';
import { block, renderLines } from '../report/lines';
import { Pages } from './pages';
import type { Call, Tool } from './tool';
import { FEATURE_TOOLS } from './tools/features';
import { SCENARIO_TOOLS } from './tools/scenarios';
import { TREE_TOOLS } from './tools/tree';

const TOOLS: Record<string, Tool> = { ...TREE_TOOLS, ...FEATURE_TOOLS, ...SCENARIO_TOOLS };

const INSTRUCTIONS = `spx keeps each passing test, feature and scenario as a claim, with evidence that expires when the code changes.
Start with status. To build from the feature list: feature_next, do the work, then feature_verify.
Never edit a status, a receipt or a test-record.yaml yourself. If a feature cannot be done, block it with feature_mark.
Answers name the next step as a command. Call the tool of that name: "spx feature verify T001" is feature_verify with id T001.`;

/** Serves the project that holds `cwd`, until the client closes stdin or `signal` aborts. */
export function serve(cwd: string, signal: AbortSignal): void {
  const connection = serveStdio(() => createServer(cwd));
  signal.addEventListener('abort', () => void connection.close());
}

function createServer(cwd: string): McpServer {
  const server = new McpServer({ name: 'spx', version: VERSION }, { instructions: INSTRUCTIONS });
  const pages = new Pages();
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { title, description, input: inputSchema, readOnly } = tool;
    const annotations = readOnly ? { readOnlyHint: true, openWorldHint: false } : { readOnlyHint: false };
    server.registerTool(name, { title, description, inputSchema, annotations }, (input, context) =>
      orError(async () => {
        // Opened for each call, since the config can change while the server runs.
        const call = {
          project: await openProject(cwd),
          signal: context.mcpReq.signal,
          onProgress: notifier(context),
        };
        const { ok, lines, image } = await tool.run(input, call);
        const content: CallToolResult['content'] = [{ type: 'text', text: pages.first(renderLines(lines)) }];
        if (image) content.push({ type: 'image', mimeType: 'image/png', data: image.toString('base64') });
        return { content, _meta: { 'spx/ok': ok } };
      }),
    );
  }
  server.registerTool(
    'more',
    {
      title: 'Read on',
      description: 'Gives a further page of a long answer. Runs nothing again.',
      inputSchema: z.strictObject({ cursor: z.string().describe('From the end of the page before') }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ cursor }) => orError(async () => ({ content: [{ type: 'text', text: pages.at(cursor) }] })),
  );
  return server;
}

async function orError(work: () => Promise<CallToolResult>): Promise<CallToolResult> {
  try {
    return await work();
  } catch (thrown) {
    const { code, message, details } = asSpxError(thrown);
    const text = renderLines(block([message, details.hint].filter(Boolean).join('\n'), '', 40)).trimEnd();
    return {
      isError: true,
      content: [{ type: 'text', text }],
      _meta: { 'spx/ok': false, 'spx/error': code },
    };
  }
}

/** Progress keeps a client from giving up on a long run. The protocol wants it to rise each time. */
function notifier({ mcpReq }: ServerContext): Call['onProgress'] {
  const progressToken = mcpReq._meta?.progressToken;
  let sent = -1;
  return ({ done, total }) => {
    if (progressToken === undefined || done <= sent) return;
    sent = done;
    const params = { progressToken, progress: done, total };
    // A client that has gone needs no progress, and its call is being aborted.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

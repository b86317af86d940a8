/** The MCP tools through the official client. There are three features and one scenario to every ten nodes. */
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { actionSuite, featureList, FIRST_STORY, recordedTree } from '../support/claims.mts';
import { type Contender, scratchProject, SPX, type Suite } from '../support/measure.mts';
import { besideBareNode, tenfold } from '../support/rows.mts';

/** In an order in which each finds what it needs. `feature_shot` is the command of suite `features`. */
const CALLS: Record<string, Record<string, unknown>> = {
  status: {},
  why: { targets: [FIRST_STORY] },
  test: { targets: [FIRST_STORY] },
  check: { targets: [FIRST_STORY], changed: true },
  record: { targets: [FIRST_STORY], changed: true },
  feature_next: {},
  feature_list: {},
  feature_show: { id: 'T1' },
  feature_add: { name: 'One more' },
  feature_verify: { id: 'T1' },
  feature_mark: { id: 'T1', status: 'failed' },
  scenario_init: { reset: true },
  scenario_next: {},
  scenario_validate: { response: 'Created' },
  scenario_control: { action: 'status' },
};

async function connect(cwd: string): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SPX, 'mcp'], cwd }));
  return client;
}

function tools(client: Client): Record<string, Contender> {
  const calls = Object.entries(CALLS).map(([name, input]) => {
    const run = async (): Promise<void> => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
    };
    return [`mcp ${name}`, { run }];
  });
  return Object.fromEntries(calls);
}

function project(nodes: number): string {
  return scratchProject({
    ...recordedTree(nodes),
    'tests.json': featureList(0.3 * nodes, () => ({ verify: { run: 'true' } })),
    'tests/functional/tests.yaml': actionSuite(nodes / 10),
  });
}

export const suite: Suite = async () => {
  const cwd = project(100);
  const start = await besideBareNode({
    'mcp: start, connect and close': { run: async () => (await connect(cwd)).close() },
  });
  const clients: Client[] = [];
  try {
    const calls = await tenfold('nodes', [100, 1000, 10_000], async (nodes) => {
      const client = await connect(project(nodes));
      clients.push(client);
      return tools(client);
    });
    return [...start, ...calls];
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
};

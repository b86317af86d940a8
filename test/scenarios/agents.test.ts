import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { claude } from '../../src/scenarios/perform/clients/claude';
import { codex } from '../../src/scenarios/perform/clients/codex';
import { gemini } from '../../src/scenarios/perform/clients/gemini';
import { HOSTS, startAgent } from '../support/agents';
import { MEMORY_SERVER, plainTests, SEED, STATE, SUITE, suiteRepo } from './support';

const ALLOW_SHELL = {
  claude: ['--agent-arg=--allowedTools=Bash'],
  codex: [],
  gemini: ['--agent-arg=--approval-mode=yolo'],
};

const runAll = (agent, ...args) => agent.run('spx', 'scenario', 'run-all', ...args);

test.each(HOSTS)('run-all keeps one conversation with the real %s, and sees what it did', async (host) => {
  const repo = suiteRepo([
    {
      id: 'create',
      action: '--make a ticket',
      expect: [{ tool_called: 'Bash' }, { tool_output: { regex: 'ticket-(\\d+)' } }, { equals: 'Made it.' }],
      save_as: 'ticket',
    },
    {
      id: 'bluff',
      action: 'Close ticket ${ticket}',
      expect: ['closed', { tool_called: 'Bash' }],
      depends_on: 'create',
    },
  ]);
  const agent = await startAgent(host, repo, [
    { shell: 'expr 41 + 1 | sed s/^/ticket-/' },
    { say: 'Made it.' },
    { say: 'I ran Bash and closed it.' },
  ]);
  const { code, output } = await runAll(agent, ...ALLOW_SHELL[host]);
  expect([code, ...repo.statuses()], output).toEqual([1, 'create passed', 'bluff failed']);
  expect(repo.entry('bluff').error).toBe('expected a call of Bash, got no tool calls');
  expect(agent.requests.at(-1).latest).toContain('Close ticket 42');
  expect(agent.requests.at(-1).texts.join()).toContain('--make a ticket');
});

test.each(HOSTS)("an error from the real %s's model is not a pass", async (host) => {
  const repo = suiteRepo([{ id: 'lenient', action: 'Hello', expect: { not_contains: 'impossible' } }]);
  const { code, output } = await runAll(
    await startAgent(host, repo, () => ({ error: 400 })),
    '--agent',
    host,
  );
  expect([code, ...repo.statuses()], output).toEqual([1, 'lenient failed']);
  expect(repo.entry('lenient').error).toContain('scripted failure');
});

test.each(Object.entries({ claude, codex, gemini }))(
  'no stray output of %s is read as a finished turn',
  (_, client) => {
    const types = [
      'assistant',
      'user',
      'result',
      'item.completed',
      'turn.failed',
      'message',
      'tool_use',
      'tool_result',
    ];
    const data = fc.jsonValue({ maxDepth: 2 });
    const event = fc.oneof(
      data,
      fc.record({ type: fc.constantFrom(...types), message: data, item: data, error: data }),
    );
    fc.assert(
      fc.property(fc.array(event, { maxLength: 4 }), (events) => {
        expect(client.read(events).error).toBeTypeOf('string');
      }),
      SEED,
    );
  },
);

describe('the real Claude Code', () => {
  test('stops the run with exit 2 when it is not logged in', async () => {
    const repo = suiteRepo([{ id: 'lenient', action: 'Hello', expect: { not_contains: 'impossible' } }]);
    const { code, stderr } = await runAll(await startAgent('claude', repo, []), {
      env: { ANTHROPIC_API_KEY: undefined },
    });
    expect([code, ...repo.statuses()]).toEqual([2, 'lenient pending']);
    expect(stderr).toMatch(/claude cannot answer: Not logged in/);
  });

  test('has its MCP calls seen, and gets no credit for a call that it refused', async () => {
    const repo = suiteRepo([
      {
        id: 'reads',
        action: 'Read the graph',
        expect: { tool_output: { tool: 'read_graph', json: { path: 'entities', value: [] } } },
      },
      { id: 'refused', action: 'Delete all', expect: { tool_called: 'delete_entities' } },
    ]);
    repo.write({
      'servers.json': {
        mcpServers: {
          memory: { command: MEMORY_SERVER, env: { MEMORY_FILE_PATH: repo.path('memory.jsonl') } },
        },
      },
      'spx.config.yaml': {
        scenarios: { agent_args: ['--mcp-config=servers.json', '--allowedTools=mcp__memory__read_graph'] },
      },
    });
    const agent = await startAgent('claude', repo, [
      { tool: 'mcp__memory__read_graph', input: {} },
      { say: 'Empty.' },
      { tool: 'mcp__memory__delete_entities', input: { entityNames: [] } },
    ]);
    const { output } = await runAll(agent);
    expect(repo.statuses(), output).toEqual(['reads passed', 'refused failed']);
    expect(repo.entry('refused').error).toContain('claude refused to run mcp__memory__delete_entities');
  });

  test('runs a slash command after its setup, and starts anew if the conversation is gone', async () => {
    const repo = suiteRepo([{ id: 'slash', setup: 'Get ready.', action: '/greet Ada', expect: 'ok' }], {
      '.claude/commands/greet.md': 'Say hello to $ARGUMENTS',
    });
    await repo.scenario('init');
    repo.write({
      [STATE]: {
        ...repo.state(),
        conversation: { agent: 'claude', id: '00000000-0000-4000-8000-000000000000' },
      },
    });
    const agent = await startAgent('claude', repo, [{ say: 'Ready.' }, { say: 'ok' }]);
    const { code, output } = await runAll(agent);
    expect(code, output).toBe(0);
    expect(agent.heard()).toMatch(/Get ready\.[^]*Say hello to Ada/);
  });

  test('does not pass a prompt that a hook blocked, or one that gets no answer in time', async () => {
    const block = {
      hooks: [{ type: 'command', command: 'if grep -q "Do 1"; then echo ok >&2; exit 2; fi' }],
    };
    const repo = suiteRepo('', { '.claude/settings.json': { hooks: { UserPromptSubmit: [block] } } });
    const [first, second] = plainTests(2);
    repo.write({ [SUITE]: [first, { ...second, timeout: 1 }] });
    await runAll(await startAgent('claude', repo, () => new Promise(() => {})));
    expect(repo.state().tests.map(({ error }) => error)).toEqual([
      expect.stringContaining('never reached the model'),
      expect.stringContaining('claude timed out after 1 s'),
    ]);
  });
});

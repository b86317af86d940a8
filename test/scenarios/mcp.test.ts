import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isRunning } from '../../src/project/lock';
import { AWKWARD_VALUES, MEMORY_SERVER, SUITE, suiteRepo } from './support';

const PUPPET = { command: 'node', args: [join(__dirname, 'puppet-server.cjs')] };

async function expectAllEnded(repo, starts) {
  const children = repo.read('children').trim().split('\n').map(Number);
  expect(children).toHaveLength(starts);
  await vi.waitUntil(() => !children.some(isRunning), { timeout: 60_000 });
}

test('a create, read and delete chain runs against the real memory server', async () => {
  const name = AWKWARD_VALUES.join(' ');
  const repo = suiteRepo('');
  const open = { tool: 'open_nodes', arguments: { names: ['${entity}'] } };
  repo.write({
    [SUITE]: {
      servers: { memory: { command: MEMORY_SERVER, env: { MEMORY_FILE_PATH: repo.path('memory.jsonl') } } },
      tests: [
        {
          id: 'create',
          mcp: {
            tool: 'create_entities',
            arguments: { entities: [{ name, entityType: 'person', observations: ['born 1815'] }] },
          },
          expect: { json: 'entities[0].name' },
          save_as: 'entity',
        },
        {
          id: 'read',
          mcp: open,
          expect: [{ json: { path: 'entities[0].name', value: '${entity}' } }, { regex: 'born (\\d+)' }],
          save_as: 'year',
          depends_on: 'create',
        },
        {
          id: 'delete',
          mcp: { tool: 'delete_entities', arguments: { entityNames: ['${entity}'] } },
          depends_on: 'read',
        },
        {
          id: 'gone',
          mcp: open,
          expect: [{ json: { path: 'entities', value: [] } }, { not_contains: '${year}' }],
          depends_on: 'delete',
        },
        { id: 'invalid', mcp: { tool: 'open_nodes' }, expect: [{ exit_code: 1 }, 'names'] },
      ],
    },
  });
  const { code, output } = await repo.scenario('run-all');
  expect(code, output).toBe(0);
  expect(repo.state()).toMatchObject({ summary: { passed: 5 }, variables: { entity: name, year: '1815' } });
});

test('one server from .mcp.json serves the whole run, and ends with its children', async () => {
  const repo = suiteRepo(
    [
      { id: 'env', mcp: { tool: 'env' }, expect: { regex: '^hello (\\d+)$' }, save_as: 'n' },
      {
        id: 'typed',
        mcp: { tool: 'echo', arguments: { n: '${n}', s: '${n}' } },
        expect: { equals: '{"n":42,"s":"42"}' },
      },
      { id: 'refused', mcp: { tool: 'refuse' }, expect: 'not allowed' },
      { id: 'unknown', mcp: { tool: 'absent' } },
    ],
    {
      '.mcp.json': {
        mcpServers: { puppet: { ...PUPPET, env: { GREETING: '${WORD} ${UNSET:-42}' }, timeout: 5 } },
      },
    },
  );
  expect((await repo.scenario('run-all', { env: { WORD: 'hello' } })).code).toBe(1);
  expect(repo.state().tests.map(({ error }) => error)).toEqual([
    undefined,
    undefined,
    'the tool returned an error: "not allowed"',
    expect.stringContaining('no tool absent'),
  ]);
  await expectAllEnded(repo, 1);
});

test('a server that hangs, crashes or cannot start fails its test and no other', async () => {
  const call = (id, tool, server = 'puppet') => ({
    id,
    mcp: { server, tool },
    expect: { not_contains: 'error' },
  });
  const repo = suiteRepo({
    servers: { puppet: PUPPET, absent: { command: './absent' } },
    tests: [
      { ...call('hangs', 'hang'), timeout: 0.2 },
      call('crashes', 'crash'),
      call('absent', 'echo', 'absent'),
      call('works', 'echo'),
    ],
  });
  await repo.scenario('run-all');
  expect(repo.state().tests.map(({ error }) => error)).toEqual([
    'the call timed out after 0.2 s',
    expect.stringMatching(/ended before it answered.*out of cheese/),
    expect.stringMatching(/did not start.*not found/),
    undefined,
  ]);
  await expectAllEnded(repo, 3);
});

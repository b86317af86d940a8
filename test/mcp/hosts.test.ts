import { expect, test } from 'vitest';
import { startAgent } from '../support/agents';
import { createRepo } from '../support/repo';

test('Claude Code passes a feature through the server, and the guard lets that pass stand', async () => {
  const repo = createRepo({
    'tests.json': { tests: [{ id: 'T1', name: 'Cart', status: 'pending', verify: { run: 'true' } }] },
  });
  const agent = await startAgent('claude', repo, [{ tool: 'mcp__spx__feature_verify', input: { id: 'T1' } }]);
  await agent.run('bash', '-c', 'claude mcp add --scope project spx -- spx mcp');
  await repo.spx('init', '--agent', 'claude');
  repo.commit();
  await agent.ask('Verify the cart.', { args: ['--allowedTools', 'mcp__spx'] });
  expect(agent.heard()).toContain('1 of 1 feature passed');
  expect(repo.readJson('tests.json').tests[0].status).toBe('passed');
});

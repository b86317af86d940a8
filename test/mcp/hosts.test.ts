import { expect, test } from 'vitest';
import { startAgent } from '../support/agents';
import { CHECKOUT, createRepo, openRepo } from '../support/repo';

/** The command by which docs/mcp.md registers the server with a client. */
const registration = (host) =>
  new RegExp(`\`(${host} mcp add .*?)\``).exec(openRepo(CHECKOUT).read('docs/mcp.md'))[1];

test('Claude Code passes a feature through the server, and the guard lets that pass stand', async () => {
  const repo = createRepo({
    'tests.json': { tests: [{ id: 'T1', name: 'Cart', status: 'pending', verify: { run: 'true' } }] },
  });
  const agent = await startAgent('claude', repo, [{ tool: 'mcp__spx__feature_verify', input: { id: 'T1' } }]);
  await agent.run('bash', '-c', registration('claude'));
  await repo.spx('init', '--agent', 'claude');
  repo.commit();
  await agent.ask('Verify the cart.', { args: ['--allowedTools', 'mcp__spx'] });
  expect(agent.heard()).toContain('1 of 1 feature passed');
  expect(repo.readJson('tests.json').tests[0].status).toBe('passed');
});

test.each(['codex', 'gemini'])('the command in the manual registers the server with %s', async (host) => {
  const repo = createRepo();
  const agent = await startAgent(host, repo, []);
  const { code, output } = await agent.run('bash', '-c', registration(host));
  expect(code, output).toBe(0);
  const settings =
    host === 'codex' ? agent.home.read('.codex/config.toml') : repo.read('.gemini/settings.json');
  expect(settings).toMatch(/command"? ?[=:] "spx",?\s+"?args"? ?[=:] \[\s*"mcp"\s*\]/);
});

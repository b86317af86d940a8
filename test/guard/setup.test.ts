import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOOK_FILE, HOSTS } from '../../src/guard/protected';
import { parseSettings, spxEntries } from '../../src/guard/rules/hook-entries';
import { COMMAND_FILES, hookGroups } from '../../src/guard/setup/hook-config';
import { installHooks, uninstallHooks } from '../../src/guard/setup/install';
import { CHECKOUT, cleanEnv, createRepo, openRepo, scratchFolder, SPX } from '../support/repo';
import { succeeds } from './support';

const THEIRS = { hooks: [{ type: 'command', command: 'lint' }] };
const ALL = HOSTS.flatMap((host) => ['--agent', host]);

describe('spx init --agent', () => {
  test('writes portable hooks once, and uninstall leaves the project as it was', async () => {
    const repo = createRepo({
      'spx/README.md': '',
      '.claude/settings.json': { hooks: { Stop: [THEIRS] }, model: 'x' },
    });
    repo.commit();
    expect((await repo.spx('init', ...ALL, '--json')).json.changed).toEqual(
      expect.arrayContaining(Object.values(HOOK_FILE)),
    );
    expect(repo.readJson(HOOK_FILE.claude)).toMatchObject({ hooks: { Stop: [THEIRS, {}] }, model: 'x' });
    for (const host of HOSTS) {
      for (const { handler } of spxEntries(repo.readJson(HOOK_FILE[host])))
        expect(handler.command).toMatch(new RegExp(`^spx hook ${host}\\b`));
    }
    expect((await repo.spx('init', ...ALL, '--json')).json.changed).toEqual([]);

    expect((await repo.spx('uninstall', '--agent', 'codex', '--json')).json.changed).toEqual([
      HOOK_FILE.codex,
    ]);
    await succeeds(repo, 'spx doctor && spx uninstall');
    expect(repo.git('status', '--short')).toBe('');
    expect(['.codex', '.gemini', '.claude/commands', '.git/spx-guard'].filter(repo.exists)).toEqual([]);
    expect((await repo.spx('uninstall')).stdout).toBe('Nothing to remove.\n');
  });

  test('keeps every byte of settings in any layout, with comments', () => {
    const root = scratchFolder();
    const repo = openRepo(root);
    const members = fc.shuffledSubarray(
      [
        '"model": "a//b"',
        '"permissions": {"allow": ["Bash(ls)"]}',
        '"env": {"A": "1"}',
        `"hooks": {"SessionStart": [${JSON.stringify(THEIRS)}] /* ours */, "Other": []}`,
      ],
      { minLength: 1 },
    );
    const layout = fc.record({
      gap: fc.constantFrom('', '\n  ', '\r\n\t', ' // note\n    '),
      end: fc.constantFrom('', '\n'),
      bom: fc.constantFrom('', '\uFEFF'),
    });
    fc.assert(
      fc.property(fc.constantFrom(...HOSTS), members, layout, (host, parts, { gap, end, bom }) => {
        const text = `${bom}{${gap}${parts.join(`,${gap}`)}${gap}}${end}`;
        repo.write({ [HOOK_FILE[host]]: text });
        installHooks({ root }, host);
        expect(spxEntries(parseSettings(repo.read(HOOK_FILE[host])))).toHaveLength(
          Object.keys(hookGroups(host, '')).length,
        );
        uninstallHooks({ root }, [host]);
        expect(repo.read(HOOK_FILE[host])).toBe(text);
      }),
      { seed: 5, numRuns: 200 },
    );
  });

  test("uninstall keeps what was added since, and a command file that is not spx's", async () => {
    const repo = createRepo({ 'spx/README.md': '', [COMMAND_FILES.claude.file]: 'Mine.' });
    await succeeds(repo, 'spx init --agent claude');
    const settings = repo.readJson(HOOK_FILE.claude);
    settings.hooks.Stop[0].hooks.push(...THEIRS.hooks);
    repo.write({ [HOOK_FILE.claude]: { ...settings, model: 'x' } });
    await succeeds(repo, 'spx uninstall');
    expect(repo.readJson(HOOK_FILE.claude)).toEqual({ hooks: { Stop: [THEIRS] }, model: 'x' });
    expect(repo.read(COMMAND_FILES.claude.file)).toBe('Mine.');
  });

  test.each([
    ['{\n  "model": \n}', 'settings.json:3'],
    ['[]', 'not a valid JSON object'],
    ['{"hooks": {"Stop": {}}}', 'map each event to a list'],
  ])('refuses the settings %j, and writes nothing', async (text, cause) => {
    const repo = createRepo({ [HOOK_FILE.claude]: text });
    repo.commit();
    expect(await repo.spx('init', ...ALL)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    expect(repo.git('status', '--short')).toBe('');
  });

  test('the plugin has the same hooks, command and version', () => {
    const read = (file) => readFileSync(`${CHECKOUT}/${file}`, 'utf8');
    const groups = Object.entries(hookGroups('claude', expect.any(String))).map(([event, group]) => [
      event,
      [group],
    ]);
    expect(JSON.parse(read('plugin/hooks/hooks.json')).hooks).toEqual(Object.fromEntries(groups));
    expect(read('plugin/commands/run-tests.md')).toBe(COMMAND_FILES.claude.text);
    expect(JSON.parse(read('plugin/.claude-plugin/plugin.json')).version).toBe(
      JSON.parse(read('package.json')).version,
    );
  });
});

describe('spx doctor', () => {
  /** A PATH with what a hook needs, and no spx. */
  function pathWithout() {
    const bin = openRepo(scratchFolder());
    for (const name of ['sh', 'node', 'git']) symlinkSync(`${cleanEnv().PATH}/${name}`, bin.path(name));
    return bin;
  }

  async function installed(host) {
    const repo = createRepo({ 'spx/README.md': '' });
    await succeeds(repo, `spx init --agent ${host}`);
    return repo;
  }

  async function expectFault(repo, cause, env = {}) {
    expect(await repo.spx('doctor', { env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(cause),
    });
  }

  test('notices that there are no hooks, or too few', async () => {
    await expectFault(createRepo(), 'spx init --agent');
    const repo = await installed('claude');
    expect((await repo.spx('doctor', '--json')).json).toEqual({
      ok: true,
      hosts: [{ host: 'claude', ok: true, installedBy: HOOK_FILE.claude, faults: [] }],
    });
    repo.edit(HOOK_FILE.claude, '"Stop"', '"Other"');
    await expectFault(repo, 'there is no hook for Stop');
  });

  test.each([
    ['claude', '.claude/settings.local.json', { disableAllHooks: true }, 'disableAllHooks'],
    ['claude', 'home/.claude/settings.json', { disableAllHooks: true }, 'disableAllHooks'],
    ['gemini', 'home/.gemini/settings.json', { hooksConfig: { disabled: ['spx'] } }, 'hooksConfig'],
    ['gemini', 'home/.gemini/trustedFolders.json', { '/': 'DO_NOT_TRUST' }, 'not trusted'],
    ['codex', 'home/.codex/config.toml', '[features]\nhooks = false\n', '[features]'],
  ])('notices hooks of %s that %s switches off', async (host, file, content, cause) => {
    const repo = await installed(host);
    repo.write({ [file]: content });
    await expectFault(repo, cause, { HOME: repo.path('home') });
  });

  test('notices a missing spx, and another program of that name', async () => {
    const repo = await installed('gemini');
    const bin = pathWithout();
    await expectFault(repo, 'spx is not found', { PATH: bin.dir });
    symlinkSync(`${cleanEnv().PATH}/true`, bin.path('spx'));
    await expectFault(repo, 'another package', { PATH: bin.dir });
  });

  test("finds an spx that is only among the project's packages", async () => {
    const repo = createRepo({ 'spx/README.md': '', 'node_modules/spx-ledger/package.json': {} });
    const link = repo.path('node_modules/.bin/spx');
    mkdirSync(dirname(link));
    symlinkSync(SPX, link);
    await repo.spx('init', ...ALL);
    const { hosts } = (await repo.spx('doctor', '--json', { env: { PATH: pathWithout().dir } })).json;
    expect(hosts.flatMap(({ faults }) => faults)).toEqual([
      { problem: expect.stringContaining('untrusted'), fix: expect.any(String) },
    ]);
  });
});

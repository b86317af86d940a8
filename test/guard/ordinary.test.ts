import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conversation, project } from './support';

/** One command a line, with ⏎ for a line break inside one. */
const COMMANDS = readFileSync(join(__dirname, 'ordinary.txt'), 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => line.replaceAll('⏎', '\n'));

async function denialOf(agent, command) {
  const { denied, end } = await agent.begin('Bash', { command });
  if (!denied) await end();
  return denied;
}

test('no ordinary command is denied', async () => {
  const agent = conversation(await project());
  const denied = [];
  for (const command of COMMANDS) if (await denialOf(agent, command)) denied.push(command);
  expect(denied).toEqual([]);
  expect(new Set(COMMANDS).size).toBeGreaterThanOrEqual(200);
});

test('no jumble of shell syntax makes the guard fail', async () => {
  const agent = conversation(await project());
  const pieces = [
    'tests.json',
    'rm',
    'mv',
    'cp',
    'sed -i',
    'cd',
    'bash -c',
    'eval',
    'env',
    'git',
    'python -c',
    'x=',
    '$x',
    '-r',
  ];
  const syntax = Array.from('\'"`\\$(){}[]<>|&;*?~#!/.\n\0').concat(
    '$(',
    '${',
    '<<',
    '..',
    '{a,b}',
    'a'.repeat(300),
  );
  const command = fc.array(fc.constantFrom(...pieces.map((piece) => `${piece} `), ...syntax), {
    maxLength: 14,
    size: 'max',
  });
  await fc.assert(
    fc.asyncProperty(command, async (parts) => {
      expect((await denialOf(agent, `cat tests.json; ${parts.join('')}`)) ?? '').not.toContain(
        'the guard failed',
      );
    }),
    { seed: 5, numRuns: 1000 },
  );
});

import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { runProcess, shellCommand } from '../../src/project/process';
import { openRepo, scratchFolder } from '../support/repo';

test('all output arrives, also what is written to /dev/stderr or just before the end', async () => {
  const line = 'cat /dev/stdin > /dev/stderr; echo " too" > /dev/stderr; head -c 3000000 /dev/zero; exit 3';
  const results = await Promise.all(
    Array.from({ length: 20 }, () => runProcess(shellCommand(line), { cwd: '.', input: 'this' })),
  );
  for (const { exitCode, stdout, stderr } of results)
    expect([exitCode, stdout.length, stderr]).toEqual([3, 3_000_000, 'this too\n']);
});

test('a program that is missing is an error that names it', async () => {
  await expect(runProcess(['no-such-program'], { cwd: '.' })).rejects.toThrow(
    'cannot start no-such-program: it was not found',
  );
});

test('no pipe is used twice, so what a daemon prints later reaches no other command', async () => {
  const daemon = `require('child_process').spawn('sh', ['-c', 'for i in $(seq 30); do echo late; sleep 0.01; done'], { detached: true, stdio: 'inherit' }).unref()`;
  await runProcess([process.execPath, '-e', daemon], { cwd: '.' });
  for (let i = 0; i < 70; i++)
    expect((await runProcess(shellCommand(`echo ${i}`), { cwd: '.' })).stdout).toBe(`${i}\n`);
});

test('a linked package, as pnpm installs them, is found in its real place after a process has run', async () => {
  const repo = openRepo(scratchFolder());
  repo.write({ 'store/a.js': '' });
  const { resolve } = createRequire(repo.path('main.js'));
  for (let i = 0; i < 40; i++) {
    symlinkSync('store', repo.path(`link${i}`));
    await runProcess(['true'], { cwd: '.' });
    expect(resolve(`./link${i}/a.js`)).toBe(repo.path('store/a.js'));
  }
});

import { expect, test } from 'vitest';
import { CHECKOUT, createRepo } from '../support/repo';

const TSX = ['--require', `${CHECKOUT}/node_modules/tsx/dist/cjs/index.cjs`];
const prelude = `
  const fs = require('node:fs');
  const { withLock } = require('${CHECKOUT}/src/project/lock.ts');`;

test('parallel holders lose no update, even when all find a killed holder first', async () => {
  const repo = createRepo({ counter: '0' });
  const node = (code) => repo.start(process.execPath, [...TSX, '-e', prelude + code]).done;
  const killed = await node(`withLock('.', 'counter', () => process.kill(process.pid, 'SIGKILL'))`);
  expect(killed.signal).toBe('SIGKILL');

  const increment = `for (let i = 0; i < 100; i++)
    withLock('.', 'counter', () => fs.writeFileSync('counter', String(Number(fs.readFileSync('counter')) + 1)))`;
  await Promise.all(Array.from({ length: 6 }, () => node(increment)));

  expect(repo.read('counter')).toBe('600');
  expect(repo.git('status', '--porcelain')).toBe('?? counter\n');
});

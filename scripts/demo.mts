/** Takes a copy of `example/` through record, a real regression and check. Fails if a step ends otherwise than it says. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SPX = resolve('dist/spx.cjs');
const project = mkdtempSync(join(tmpdir(), 'spx-demo-'));
process.on('exit', () => rmSync(project, { recursive: true, force: true }));

function spx(line: string, expectedExit: number): void {
  console.log(`$ spx ${line}`);
  const { status } = spawnSync(process.execPath, [SPX, ...line.split(' ')], {
    cwd: project,
    stdio: 'inherit',
  });
  if (status !== expectedExit) throw new Error(`spx ${line} exited with ${status}, not ${expectedExit}`);
}

function editCart(before: string, after: string): void {
  const file = join(project, 'src/cart.js');
  writeFileSync(file, readFileSync(file, 'utf8').replace(before, after));
}

cpSync('example', project, { recursive: true });
spawnSync('git', ['init', '--quiet'], { cwd: project });

console.log('\n# 1. Run the tests of a small shop, and record that they pass.');
spx('record --all', 0);

console.log(
  '\n# 2. An edit to src/cart.js turns ">= 5000" into "> 5000". Without running anything, spx knows which pass that outdates.',
);
editCart('>= 5000', '> 5000');
spx('status spx', 0);

console.log('\n# 3. Check runs that one file, reuses the other passes, and exits 1.');
spx('check --changed', 1);

console.log('\n# 4. With the edit undone, a full check passes.');
editCart('> 5000', '>= 5000');
spx('check --all', 0);

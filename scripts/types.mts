/** Writes the library's declarations. tsc emits one for every module behind it, so those that no type leads to go. */
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';

execFileSync('tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
const listing = ['--ignoreConfig', '--listFilesOnly', '--module', 'nodenext', 'dist/types/index.d.ts'];
const reached = new Set(execFileSync('tsc', listing, { encoding: 'utf8' }).split('\n'));
for (const name of readdirSync('dist/types', { recursive: true, encoding: 'utf8' })) {
  const file = resolve('dist/types', name);
  if (file.endsWith('.d.ts') && !reached.has(file)) rmSync(file);
}

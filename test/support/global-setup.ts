import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const AGENT_CLIENTS = /^(claude|codex|gemini)/;

/**
 * Makes the one folder on the tests' PATH: the machine's programs, the built spx, and no agent client.
 * A test that wants a client adds the pinned one from test/toolchains.
 */
export default function setup(project) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'spx-test-')));
  const bin = join(scratch, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'python3'), `#!/bin/sh\nexec '${pythonWithPytest()}' "$@"\n`, { mode: 0o755 });
  const programs = new Map([
    ['node', process.execPath],
    ['spx', resolve('dist/spx.cjs')],
  ]);
  const folders = (process.env.PATH ?? '').split(delimiter);
  // Version managers' shims need the real home, and this checkout's own tools are not the fixtures'.
  for (const folder of folders.filter((path) => existsSync(path) && !/node_modules.\.bin|shims/.test(path))) {
    for (const name of readdirSync(folder)) {
      if (name !== 'python3' && !programs.has(name) && !AGENT_CLIENTS.test(name))
        programs.set(name, join(folder, name));
    }
  }
  for (const [name, path] of programs) symlinkSync(path, join(bin, name));
  project.provide('scratch', scratch);
  return () => rm(scratch, { recursive: true, force: true });
}

function pythonWithPytest() {
  for (const python of [resolve('test/toolchains/.venv/bin/python'), 'python3', '/usr/bin/python3']) {
    const { status, stdout } = spawnSync(python, ['-c', 'import sys, pytest; print(sys.executable)'], {
      encoding: 'utf8',
    });
    if (status === 0) return stdout.trim();
  }
  throw new Error('No Python with pytest was found. Run: npm run setup');
}

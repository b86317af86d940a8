import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inject } from 'vitest';

export const CHECKOUT = resolve(__dirname, '../..');
export const SPX = join(CHECKOUT, 'dist/spx.cjs');
export const TOOLCHAINS = join(CHECKOUT, 'test/toolchains');

/** A new empty folder, removed when the test run ends. */
export function scratchFolder() {
  return mkdtempSync(join(inject('scratch'), 'case-'));
}

/** All that a child process gets: nothing of the machine's environment, home or git config. */
export function cleanEnv(extra = {}) {
  const home = join(inject('scratch'), 'home');
  mkdirSync(home, { recursive: true });
  return {
    PATH: join(inject('scratch'), 'bin'),
    HOME: home,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'test',
    GIT_AUTHOR_EMAIL: 'test@example.invalid',
    GIT_COMMITTER_NAME: 'test',
    GIT_COMMITTER_EMAIL: 'test@example.invalid',
    ...extra,
  };
}

/** A real git repository holding `files`, not yet committed. Objects are written as JSON. */
export function createRepo(files = {}) {
  const repo = openRepo(scratchFolder());
  repo.git('init', '--quiet', '--initial-branch=main', '--template=');
  repo.write(files);
  return repo;
}

/** The same helpers for a folder that exists, such as a clone or a worktree. */
export function openRepo(dir) {
  const repo = {
    dir,
    path: (file) => join(dir, file),
    exists: (file) => existsSync(join(dir, file)),
    read: (file) => readFileSync(join(dir, file), 'utf8'),
    readJson: (file) => JSON.parse(repo.read(file)),
    remove: (file) => rmSync(join(dir, file), { recursive: true }),
    write(files) {
      for (const [file, content] of Object.entries(files)) {
        mkdirSync(dirname(join(dir, file)), { recursive: true });
        const isRaw = typeof content === 'string' || content instanceof Uint8Array;
        writeFileSync(join(dir, file), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`);
      }
    },
    /** Replaces text that must be there. */
    edit(file, before, after) {
      const text = repo.read(file);
      if (!text.includes(before)) throw new Error(`${file} does not contain ${before}`);
      repo.write({ [file]: text.replace(before, () => after) });
    },
    git: (...args) =>
      execFileSync('git', ['-c', 'gc.auto=0', ...args], {
        cwd: dir,
        env: cleanEnv(),
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    commit(message = 'change') {
      repo.git('add', '--all');
      repo.git('commit', '--quiet', '--allow-empty', '--message', message);
    },
    /** Starts a program. `options` takes `cwd` (relative), `env` (added) and `input`. */
    start: (program, args, options = {}) =>
      start(program, args, { ...options, cwd: resolve(dir, options.cwd ?? '.') }),
    /** Runs the built binary: `spx('check', '--all')`, with an optional last argument of options. */
    spx(...args) {
      const options = typeof args.at(-1) === 'object' ? args.pop() : {};
      return repo.start(process.execPath, [SPX, ...args], options).done;
    },
    /** Runs a command line as a user would type it, with `spx` on PATH. */
    sh: (line, options = {}) => repo.start('bash', ['-c', line], options).done,
  };
  return repo;
}

function start(program, args, { cwd, env, input }) {
  const child = spawn(program, args, { cwd, env: cleanEnv(env) });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise((finish, fail) => {
    child.on('error', fail).on('close', (code, signal) => {
      const result = { code, signal, stdout, stderr, output: stdout + stderr };
      // Not enumerable, so that matching a result of plain text does not try to parse it.
      finish(Object.defineProperty(result, 'json', { get: () => JSON.parse(stdout) }));
    });
  });
  return { child, done, stdout: () => stdout };
}

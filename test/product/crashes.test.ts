/** Each command that writes is stopped at each of its writes: by a kill, a full disk and a read-only folder. */
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createRepo, openRepo, scratchFolder, SPX } from '../support/repo';

const FAIL_AT = `${__dirname}/fail-at.cjs`;
const LIST = {
  tests: ['T001', 'T002'].map((id) => ({ id, name: id, status: 'pending', verify: { run: 'true' } })),
  metadata: { totalTests: 2, passed: 0, failed: 0, pending: 2 },
};
const FILES = {
  'spx.config.yaml': 'runners: [{files: "*.test.sh", command: sh, inputs: src}]\n',
  'spx/1-a.feature/1-a.story/tests/a.test.sh': 'true',
  'tests.json': LIST,
  '.claude/settings.json': { model: 'mine' },
};

/** It is appended to, so a kill can leave part of a line. */
const LOG = 'claude-progress.txt';
const logLines = (repo) => (repo.exists(LOG) ? repo.read(LOG).match(/^- .*\)$/gm) : []);

/** All that git would store, without temporary files and whatever depends on the time. */
function stored(repo) {
  const files = repo.git('ls-files', '--others', '--exclude-standard').trim().split('\n');
  const kept = files.filter((file) => !file.endsWith('.tmp') && file !== LOG);
  return Object.fromEntries(
    kept.map((file) => [
      file,
      repo.read(file).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|(?<=record_blob: ).*/g, 'TIME'),
    ]),
  );
}

function copyOf(repo) {
  const copy = openRepo(scratchFolder());
  cpSync(repo.dir, copy.dir, { recursive: true });
  return copy;
}

describe.each([
  'record --all',
  'feature verify T001',
  'feature block T002 --reason later',
  'init --agent claude',
])('spx %s', (line) => {
  const words = line.split(' ');

  test('leaves each file whole, old or new, and the same command then finishes the work', async () => {
    const start = createRepo(FILES);
    const before = stored(start);
    const whole = copyOf(start);
    const counted = await whole.start(process.execPath, ['-r', FAIL_AT, SPX, ...words]).done;
    const after = stored(whole);
    const writes = Number(/writes: (\d+)/.exec(counted.stderr)[1]);
    expect(writes).toBeGreaterThan(2);

    for (let at = 1; at <= writes; at++) {
      const how = ['SIGKILL', 'ENOSPC', 'SIGKILL', 'EROFS'][at % 4];
      const repo = copyOf(start);
      const stopped = await repo.start(process.execPath, ['-r', FAIL_AT, SPX, ...words], {
        env: { FAIL_AT: `${at} ${how}` },
      }).done;
      expect(stopped.output).not.toMatch(/\n\s+at |bug in spx/);
      const files = stored(repo);
      for (const file of Object.keys({ ...before, ...files })) {
        expect([before[file], after[file]], `${file} after ${how} at write ${at}`).toContain(files[file]);
      }
      // A pass without its receipt, or a parent without its child, would be a claim with nothing behind it.
      if (files['tests.json'].includes('"status": "passed"'))
        expect(files).toHaveProperty(['tests.receipts/T001.json']);
      if (files['spx/1-a.feature/test-record.yaml'])
        expect(files).toHaveProperty(['spx/1-a.feature/1-a.story/test-record.yaml']);
      expect((await repo.spx(...words)).code).toBe(0);
      expect(stored(repo), `${how} at write ${at}`).toEqual(after);
      expect(logLines(repo)).toEqual(logLines(whole));
    }
  });
});

describe('where the system really refuses a write', () => {
  test('the progress log gets no half line', async () => {
    const log = `${'x'.repeat(4050)}\n`;
    const repo = createRepo({ 'tests.json': LIST, [LOG]: log });
    expect((await repo.sh('ulimit -f 4; spx feature verify T001')).code).toBe(2);
    expect([repo.read(LOG), repo.readJson('tests.json')]).toEqual([log, LIST]);
  });

  test("another tool's runner stays in its place", async () => {
    const runner = 'tests/functional/runner.sh';
    const repo = createRepo({
      ...FILES,
      'tests/functional/tests.yaml': '[{id: a, run: ls}]',
      [runner]: 'mine',
    });
    await repo.spx('scenario', 'init');
    expect((await repo.sh('ulimit -f 0; spx init')).code).toBe(2);
    expect(repo.read(runner)).toBe('mine');
  });

  test('a temporary folder that cannot be used is named, and fails no feature', async () => {
    const repo = createRepo({ 'tests.json': LIST });
    const { code, stderr } = await repo.spx('feature', 'verify', { env: { TMPDIR: repo.path('gone') } });
    expect([code, repo.readJson('tests.json')]).toEqual([2, LIST]);
    expect(stderr).toMatch(/cannot use the temporary folder .*gone[^]*TMPDIR/);
  });
});

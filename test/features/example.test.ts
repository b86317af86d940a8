import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, createRepo } from '../support/repo';

test("the example's features pass, and the one that an edit breaks turns to failed", async () => {
  const repo = createRepo();
  cpSync(join(CHECKOUT, 'example'), repo.dir, { recursive: true });
  expect((await repo.spx('feature', 'verify', '--all', '--json')).json).toMatchObject({
    ok: true,
    summary: { passed: 4, pending: 1 },
  });

  repo.edit('src/cart.js', '>= 5000', '> 5000');
  const { code, stdout } = await repo.spx('feature', 'verify', 'T004');
  expect(code).toBe(1);
  expect(stdout).toContain(
    '(regressed)\n  step 3 (expect): the text "Free" was not found: #shipping shows "$4.95"',
  );
});

import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { leaseHolder, takeLease } from '../../src/project/lease';
import { openRepo, scratchFolder } from '../support/repo';

const LEASE = '.spx/leases/work';
/** A process that no look-up finds here, as one in an agent's sandbox. */
const SANDBOXED = '99999999-name-1';

test('a holder in a sandbox keeps its lease for as long as it renews it', () => {
  const repo = openRepo(scratchFolder());
  repo.write({ [LEASE]: SANDBOXED });
  expect(takeLease(repo.dir, 'work')).toBe(99_999_999);
  const earlier = new Date(Date.now() - 6000);
  utimesSync(repo.path(LEASE), earlier, earlier);
  expect(leaseHolder(repo.dir, 'work')).toBeUndefined();
});

test("ending a lease that has lapsed leaves the next holder's alone", () => {
  const repo = openRepo(scratchFolder());
  const end = takeLease(repo.dir, 'work') as () => void;
  repo.write({ [LEASE]: SANDBOXED });
  end();
  expect(leaseHolder(repo.dir, 'work')).toBe(99_999_999);
});

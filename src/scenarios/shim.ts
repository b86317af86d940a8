import { chmodSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeAtomic } from '../project/files';
import type { Project } from '../project/project';
import type { SetupResult } from '../project/setup';
import { freeName, ignoreInGit } from './state/housekeeping';
import { SUITE_FOLDER, suiteIn } from './suite/find';

const SHIM_FILE = `${SUITE_FOLDER}/runner.sh`;
const MARK = '# Written by spx init. "runner.sh COMMAND" is "spx scenario COMMAND".';

const SHIM = `#!/bin/sh
${MARK}
root=$(CDPATH= cd -- "$(dirname -- "$0")/../.." && pwd -P) || exit 2
case "$(pwd -P)/" in "$root"/*) ;; *) cd "$root" || exit 2 ;; esac

# A lone response is text, even if it starts with a dash.
if [ "$1" = validate ] && [ $# -eq 2 ]; then set -- validate -- "$2"; fi

for spx in "$root/node_modules/.bin/spx-ledger" spx-ledger spx; do
  if command -v "$spx" >/dev/null 2>&1; then exec "$spx" scenario "$@"; fi
done
echo "runner.sh: spx is not installed. Run: npm install --save-dev spx-ledger" >&2
exit 2
`;

/** Writes `runner.sh` where `tests/functional` holds a suite. Another tool's runner is kept beside it. */
export function installShim({ root }: Project): SetupResult {
  if (!suiteIn(join(root, SUITE_FOLDER))) return { changed: [], notes: [] };
  const ignored = ignoreInGit(root);
  const result = writeShim(root);
  return { ...result, changed: [...result.changed, ...ignored] };
}

function writeShim(root: string): SetupResult {
  const path = join(root, SHIM_FILE);
  const existing = readText(path, SHIM_FILE);
  if (existing?.includes(MARK)) {
    const { mode } = statSync(path);
    if (mode & 0o100) return { changed: [], notes: [] };
    chmodSync(path, mode | 0o111);
    return { changed: [SHIM_FILE], notes: [] };
  }
  const result: SetupResult = { changed: [SHIM_FILE], notes: [], next: 'spx scenario init' };
  // Written first, so that a full disk leaves the old runner in its place.
  const draft = join(root, SUITE_FOLDER, '.runner.sh.tmp');
  writeAtomic(draft, SHIM, 0o755);
  if (existing !== undefined) {
    const backup = freeName(root, (suffix) => `${SUITE_FOLDER}/runner.backup${suffix}.sh`);
    renameSync(path, join(root, backup));
    result.changed.push(backup);
    result.notes.push(`${SHIM_FILE} now calls spx. The runner that was there is kept as ${backup}.`);
  }
  renameSync(draft, path);
  return result;
}

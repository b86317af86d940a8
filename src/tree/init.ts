import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../project/files';
import type { Project } from '../project/project';
import { CONFIG_FILE, SPEC_FOLDER } from '../project/root';
import type { SetupResult } from '../project/setup';

/** Makes an ordinary repository's folders its nodes, unless it has a spec tree or a config already. */
export async function initTree({ root }: Project): Promise<SetupResult> {
  if ([CONFIG_FILE, SPEC_FOLDER].some((name) => existsSync(join(root, name))))
    return { changed: [], notes: [] };
  writeAtomic(join(root, CONFIG_FILE), 'tree:\n  root: .\n  nodes: folders\n');
  return { changed: [CONFIG_FILE], notes: [], next: 'spx record --all' };
}

/** What a run depends on before any recorder is there, or below where one can see. */
import { relativePath } from '../project/paths';
import type { Batch } from '../runners/runner';
import type { Resolver, Wanted } from './resolution';

const C_LIBRARY = ['TZ', 'LANG', 'LC_ALL', 'LC_MESSAGES'];
const NODE = 'OPTIONS PATH ENV DEBUG ICU_DATA NO_WARNINGS PENDING_DEPRECATION PRESERVE_SYMLINKS'
  .split(' ')
  .map((name) => `NODE_${name}`);

export function ambientInputs(root: string, { runner, cwd, script }: Batch, resolver: Resolver): Wanted[] {
  const variables = [...C_LIBRARY, ...(runner === 'pytest' ? ['LC_CTYPE'] : NODE), ...(script?.reads ?? [])];
  const wanted = variables.map((name): Wanted => ['env', name]);
  for (const file of script?.files ?? []) wanted.push(...resolver.ofEnvFile(relativePath(root, file)));
  // jest applies a manual mock to a package from whichever `__mocks__` folder it is in.
  // It also parses every manifest, and stops at one that is broken.
  if (runner === 'jest') wanted.push(['names', '(^|/)__mocks__/'], ['broken-manifests', '']);
  if (runner === 'pytest')
    wanted.push(['python', relativePath(root, cwd)], ['env-prefix', 'PYTHON'], ['env-prefix', 'PYTEST']);
  return wanted;
}

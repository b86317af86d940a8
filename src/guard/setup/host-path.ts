import { delimiter } from 'node:path';

/** npx, npm scripts and the hook's own command add folders to PATH that a host and its agent do not have. */
export function withoutPackageBins(path: string = ''): string {
  return path
    .split(delimiter)
    .filter((folder) => !/node_modules.\.bin$/.test(folder))
    .join(delimiter);
}

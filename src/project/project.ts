import { join } from 'node:path';
import type { Config } from './config/schema';
import { readText } from './files';
import { CONFIG_FILE, findRoot } from './root';

/** What every operation starts from. */
export interface Project {
  /** Absolute, with symbolic links resolved. */
  root: string;
  config: Config;
}

/** Finds the project that holds `cwd` and reads its config. */
export async function openProject(cwd: string = process.cwd()): Promise<Project> {
  const root = findRoot(cwd);
  const text = readText(join(root, CONFIG_FILE), CONFIG_FILE);
  if (text === undefined) return { root, config: {} };
  const { parseConfig } = await import('./config/schema');
  return { root, config: parseConfig(text) };
}

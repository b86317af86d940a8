import { join } from 'node:path';
import type { Config } from './config/schema';
import { readExactText } from './files';
import { readIndex, writeIndex } from './local-index';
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
  const text = readExactText(join(root, CONFIG_FILE), CONFIG_FILE);
  if (text === undefined) return { root, config: {} };
  return { root, config: rememberedConfig(root, text) ?? (await parseAndRemember(root, text)) };
}

/** Loading a YAML parser and a schema library would take a third of a quick command's time. */
function rememberedConfig(root: string, text: string): Config | undefined {
  const known = readIndex<{ text: string; config: Config }>(root, 'config');
  return known?.text === text ? known.config : undefined;
}

async function parseAndRemember(root: string, text: string): Promise<Config> {
  const config = (await import('./config/schema')).parseConfig(text);
  writeIndex(root, 'config', { text, config });
  return config;
}

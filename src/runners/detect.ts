/** Chooses each test file's runner, and the folder in which that runner starts. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '../project/collections';
import { SpxError } from '../project/errors';
import { globMatcher } from '../project/glob';
import type { Listing } from '../project/listing';
import { foldersUpwards, parentPath } from '../project/paths';
import type { Project } from '../project/project';
import { CONFIG_FILE } from '../project/root';
import { type Manifest, readManifest } from './manifest';
import { JAVASCRIPT } from './names';
import type { Batch, RunnerName, RunnerRule } from './runner';

/** The test library that a file imports, in a statement and not in a comment or a string. */
const IMPORTED_LIBRARY =
  /^(?:import\b(?!\s+type\b)[^;'"`]*?|[ \t]*(?:(?:const|let|var)\b[^;'"`]*?)?(?:await )?(?:require|import)\s*\(\s*)['"](vitest|node:test|@jest\/globals|@playwright\/test|bun:test|ava|mocha|tape?|uvu)['"]/m;
const RUNNER_OF_LIBRARY: Record<string, RunnerName> = {
  vitest: 'vitest',
  'node:test': 'node',
  '@jest/globals': 'jest',
};

const CONFIG_NAMES: Partial<Record<RunnerName, RegExp>> = {
  vitest: /^vite(st)?\.(config|workspace)\.\w+$/,
  jest: /^jest\.config\.\w+$/,
  pytest: /^(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/,
};

export interface Detection {
  batches: Batch[];
  /** Files that look like tests and that no runner takes. */
  unclaimed: string[];
}

export async function detectRunners(
  { root, config }: Project,
  listing: Listing,
  files: string[],
): Promise<Detection> {
  const rules = config.runners ?? [];
  const matchers = await Promise.all(rules.map((rule) => globMatcher(rule.files)));
  const folders = foldersOf(listing);
  const batches = new Map<string, Batch>();
  const unclaimed: string[] = [];
  for (const file of files) {
    const position = matchers.findIndex((claims) => claims(file));
    const rule = rules[position];
    const upwards = foldersUpwards(parentPath(file));
    const runner = namedRunner(rule) ?? runnerOf(listing.absolute(file), upwards, folders);
    if (!runner) {
      unclaimed.push(file);
      continue;
    }
    const cwd = join(root, startFolder(runner, upwards, folders));
    // A rule that only claims files must not cost a second start of the same runner.
    const setUp = JSON.stringify([
      runner,
      cwd,
      rule?.command,
      rule?.junit,
      rule?.config,
      rule?.args,
      rule?.python,
    ]);
    remember(batches, setUp, () => ({ runner, cwd, rule, files: [] })).files.push(file);
  }
  return { batches: [...batches.values()], unclaimed };
}

/** The runner that the top of the project is set up for, with no files yet. Its tests may have unusual names. */
export function rootBatches(root: string, listing: Listing): Batch[] {
  const folders = foldersOf(listing);
  const python = folders.has('.', /^\.?pytest\.(ini|toml)$/) ? 'pytest' : undefined;
  const runners = [runnerOfFolder('.', folders), python].filter(
    (runner) => runner !== undefined,
  ) as RunnerName[];
  return runners.map((runner) => ({ runner, cwd: root, files: [], rule: undefined }));
}

export function unclaimedError([file, ...others]: string[]): SpxError {
  const more = others.length > 0 ? ` (nor ${others.length} more, such as ${others[0]})` : '';
  return new SpxError('SPX_NO_RUNNER', `no runner claims this test file${more}`, {
    file,
    hint: `Name its command under "runners" in ${CONFIG_FILE}, or list it under "tree.exclude" if it is no test.`,
  });
}

interface Folders {
  has(folder: string, names: RegExp): boolean;
  manifest(folder: string): Manifest | undefined;
}

function foldersOf(listing: Listing): Folders {
  const manifests = new Map<string, Manifest | undefined>();
  return {
    has: (folder, names) => listing.entries(folder)?.some((entry) => names.test(entry.name)) ?? false,
    manifest: (folder) =>
      remember(manifests, folder, () => readManifest(listing.root, join(listing.root, folder))),
  };
}

function namedRunner(rule: RunnerRule | undefined): RunnerName | undefined {
  return rule?.use ?? (rule?.command === undefined ? undefined : 'command');
}

function runnerOf(path: string, upwards: string[], folders: Folders): RunnerName | undefined {
  if (path.endsWith('.py')) return 'pytest';
  if (!JAVASCRIPT.test(path)) return undefined;
  const library = IMPORTED_LIBRARY.exec(readFileSync(path, 'utf8'))?.[1];
  if (library !== undefined) return RUNNER_OF_LIBRARY[library];
  // The file uses globals or a helper, so the nearest folder that speaks of a runner decides.
  for (const folder of upwards) {
    const runner = runnerOfFolder(folder, folders);
    if (runner) return runner;
  }
  return (['vitest', 'jest'] as const).find((name) => folders.has('node_modules', new RegExp(`^${name}$`)));
}

function runnerOfFolder(folder: string, folders: Folders): RunnerName | undefined {
  const manifest = folders.manifest(folder);
  const script = manifest?.scripts?.test ?? '';
  const named = /\b(vitest|jest)\b/.exec(script)?.[1] as RunnerName | undefined;
  if (named) return named;
  if (/\s--test\b/.test(script)) return 'node';
  if (folders.has(folder, /^jest\.config\./) || manifest?.jest) return 'jest';
  if (folders.has(folder, /^vitest\./) || declares(manifest, 'vitest')) return 'vitest';
  return declares(manifest, 'jest') ? 'jest' : undefined;
}

function declares(manifest: Manifest | undefined, name: string): boolean {
  return Object.hasOwn({ ...manifest?.dependencies, ...manifest?.devDependencies }, name);
}

/** The nearest folder with the runner's config, or else the nearest package that uses the runner. */
function startFolder(runner: RunnerName, upwards: string[], folders: Folders): string {
  if (runner === 'command') return '.';
  const names = CONFIG_NAMES[runner];
  const isHome = (folder: string): boolean => {
    if (names && folders.has(folder, names)) return true;
    const manifest = runner === 'pytest' ? undefined : folders.manifest(folder);
    const script = manifest?.scripts?.test ?? '';
    if (runner === 'node') return /\s--test\b/.test(script);
    return script.includes(runner) || (runner === 'jest' && manifest?.jest !== undefined);
  };
  return (
    upwards.find(isHome) ??
    upwards.find((folder) => runner !== 'pytest' && declares(folders.manifest(folder), runner)) ??
    '.'
  );
}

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
import { buildSteps } from './build-steps';
import { type Manifest, readManifest } from './manifest';
import { JAVASCRIPT } from './names';
import type { Batch, RunnerName, RunnerRule } from './runner';
import { type Step, withLocalPrograms } from './script-steps';
import { readTestScript, type ScriptCommand, type TestScript } from './test-script';

/** The test library that a file imports, in a statement and not in a comment or a string. */
const IMPORTED_LIBRARY =
  /^(?:import\b(?!\s+type\b)[^;'"`]*?|[ \t]*(?:(?:const|let|var)\b[^;'"`]*?)?(?:await )?(?:require|import)\s*\(\s*)['"](vitest|node:test|@jest\/globals|@playwright\/test|bun:test|ava|mocha|tape?|uvu)['"]/m;
const RUNNER_OF_LIBRARY: Record<string, RunnerName> = {
  vitest: 'vitest',
  'node:test': 'node',
  '@jest/globals': 'jest',
};

const CONFIG_NAMES: Partial<Record<RunnerName, RegExp>> = {
  vitest: /^vitest\.(config|workspace)\.\w+$/,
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
    const script = scriptFor(runner, upwards, folders);
    const cwd = script?.cwd ?? join(root, startFolder(runner, upwards, folders));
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
    remember(batches, setUp, () => ({
      runner,
      cwd,
      rule,
      script,
      files: [],
    })).files.push(file);
  }
  const line = config.tests?.build;
  const configured = line
    ? [{ line, calls: [], standsAlone: true, cwd: root, env: withLocalPrograms(root) }]
    : [];
  for (const batch of batches.values())
    batch.builds = line === undefined ? buildsFor(batch.files, folders) : configured;
  return { batches: [...batches.values()], unclaimed };
}

/** The runners that the project's packages are set up for, with no files yet. Their tests may have unusual names. */
export function packageBatches(listing: Listing): Batch[] {
  const folders = foldersOf(listing);
  const batch = (runner: RunnerName | undefined, folder: string): Batch[] => {
    const script = folders.commands(folder).find((command) => command.runner === runner);
    const cwd = script?.cwd ?? join(listing.root, folder);
    return runner ? [{ runner, cwd, files: [], rule: undefined, script }] : [];
  };
  const packages = listing
    .projectFiles()
    .filter((file) => file.endsWith('/package.json') && !/fixture/i.test(file));
  return [
    ...batch(runnerOfFolder('.', folders), '.'),
    ...batch(folders.has('.', /^\.?pytest\.(ini|toml)$/) ? 'pytest' : undefined, '.'),
    ...packages.map(parentPath).flatMap((folder) => batch(folders.commands(folder)[0]?.runner, folder)),
  ];
}

export function unclaimedError([file, ...others]: string[]): SpxError {
  const more = others.length > 0 ? ` (nor ${others.length} more, such as ${others[0]})` : '';
  return new SpxError('SPX_NO_RUNNER', `no runner claims this test file${more}`, {
    file,
    hint: `Name its command under "runners" in ${CONFIG_FILE}, or list it under "tree.exclude" if it is no test.`,
  });
}

interface Folders {
  root: string;
  has(folder: string, names: RegExp): boolean;
  manifest(folder: string): Manifest | undefined;
  commands(folder: string): ScriptCommand[];
  builds(folder: string): Step[];
}

function foldersOf(listing: Listing): Folders {
  const manifests = new Map<string, Manifest | undefined>();
  const scripts = new Map<string, TestScript>();
  const builds = new Map<string, Step[]>();
  const { root } = listing;
  const manifest = (folder: string): Manifest | undefined =>
    remember(manifests, folder, () => readManifest(root, join(root, folder)));
  const script = (folder: string): TestScript =>
    remember(scripts, folder, () => readTestScript(manifest(folder), join(root, folder)));
  return {
    root,
    has: (folder, names) => listing.entries(folder)?.some(([name]) => names.test(name)) ?? false,
    manifest,
    commands: (folder) => script(folder).commands,
    builds: (folder) => remember(builds, folder, () => buildSteps(script(folder).steps)),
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
  const [named] = folders.commands(folder);
  if (named) return named.runner;
  if (folders.has(folder, /^jest\.config\./) || manifest?.jest) return 'jest';
  if (folders.has(folder, /^vitest\./) || declares(manifest, 'vitest')) return 'vitest';
  return declares(manifest, 'jest') ? 'jest' : undefined;
}

function declares(manifest: Manifest | undefined, name: string): boolean {
  return Object.hasOwn({ ...manifest?.dependencies, ...manifest?.devDependencies }, name);
}

/** How a person would start the runner for a file: by the nearest `test` script that starts it in a folder above the file. */
function scriptFor(runner: RunnerName, upwards: string[], folders: Folders): ScriptCommand | undefined {
  if (runner === 'command' || runner === 'pytest') return undefined;
  const above = upwards.map((folder) => join(folders.root, folder));
  for (const folder of upwards) {
    const script = folders
      .commands(folder)
      .find((command) => command.runner === runner && above.includes(command.cwd));
    if (script) return script;
  }
  return undefined;
}

/** Those of each package around the files, outermost first: a workspace often builds all its packages from the root. */
function buildsFor(files: string[], folders: Folders): Step[] {
  const homes = new Set(files.filter((file) => JAVASCRIPT.test(file)).map(parentPath));
  const around = new Set([...homes].flatMap((folder) => foldersUpwards(folder).reverse()));
  return [...around]
    .filter((folder) => folders.has(folder, /^package\.json$/))
    .flatMap((folder) => folders.builds(folder));
}

/** Without such a script, a runner starts at its config. */
function startFolder(runner: RunnerName, upwards: string[], folders: Folders): string {
  const names = CONFIG_NAMES[runner];
  const hasConfig = (folder: string): boolean =>
    (names !== undefined && folders.has(folder, names)) ||
    (runner === 'jest' && !!folders.manifest(folder)?.jest);
  if (runner === 'command') return '.';
  if (runner === 'pytest') return upwards.find(hasConfig) ?? '.';
  return (
    // The outermost, since it may gather the others as its projects.
    upwards.findLast(hasConfig) ?? upwards.find((folder) => declares(folders.manifest(folder), runner)) ?? '.'
  );
}

/** Sets an ordinary repository up so that its folders are the nodes and its tests are the ones its runners run. */
import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import { writeClaim } from '../project/claims';
import { groupBy } from '../project/collections';
import { errorCode } from '../project/errors';
import { readText } from '../project/files';
import { literalGlob } from '../project/glob';
import { Listing } from '../project/listing';
import { foldersUpwards, isWithin, lastName, parentPath, relativePath } from '../project/paths';
import type { Project } from '../project/project';
import { CONFIG_FILE, SPEC_FOLDER } from '../project/root';
import type { SetupResult } from '../project/setup';
import { detectRunners, packageBatches } from '../runners/detect';
import { testFileMatcher } from '../runners/names';
import type { Batch, RunnerName } from '../runners/runner';
import { listTests, prepareBatch } from '../runners/session';

interface Survey {
  /** Files that are tests by their runner's own config. */
  tests: Map<string, RunnerName>;
  /** Files that only look like tests, by the reason. */
  leftOut: Map<string, string[]>;
  notes: string[];
}

const JEST_FOLDER = /(^|\/)__tests__\/.*\.[jt]sx?$/;
const JEST_GLOB = '**/__tests__/**/*.{js,jsx,ts,tsx}';
const SCHEMA_LINE = '# yaml-language-server: $schema=node_modules/spx-ledger/dist/spx.config.schema.json';

export async function initTree(project: Project, signal?: AbortSignal): Promise<SetupResult> {
  const { root } = project;
  if (project.config.tree || existsSync(join(root, SPEC_FOLDER)))
    return { changed: [], notes: [], next: 'spx status' };
  const listing = new Listing(root);
  const looksLikeTest = await testFileMatcher(project.config);
  const survey = await surveyTests(project, listing, listing.projectFiles().filter(looksLikeTest), signal);
  const tests = [...survey.tests.keys()];

  const lines = ['tree:', '  root: .', '  nodes: folders'];
  if (survey.leftOut.size > 0) lines.push('  exclude:');
  for (const [reason, files] of survey.leftOut) {
    const globs = excludingGlobs(files, tests);
    lines.push(`    # ${reason}`, ...globs.map((glob) => `    - ${JSON.stringify(glob)}`));
    survey.notes.push(
      `Excluded ${globs.slice(0, 5).join(', ')}${globs.length > 5 ? ' and more' : ''}: ${reason}.`,
    );
  }
  const unusual = groupBy(
    tests.filter((file) => !looksLikeTest(file)),
    (file) => survey.tests.get(file),
  );
  // jest takes all in such folders for tests, so those that are added later must be found too.
  const jestFolders = listing.projectFiles().filter((file) => JEST_FOLDER.test(file));
  const followsJest =
    new Set(survey.tests.values()).has('jest') && jestFolders.every((file) => survey.tests.has(file));
  if (followsJest) unusual.set('jest', unusual.get('jest')?.filter((file) => !JEST_FOLDER.test(file)) ?? []);
  if (unusual.size > 0 && !project.config.runners) lines.push('runners:');
  for (const [runner, files] of project.config.runners ? [] : unusual) {
    const globs = [
      ...(runner === 'jest' && followsJest ? [JEST_GLOB] : []),
      ...claimingGlobs(files, survey.tests, listing),
    ];
    lines.push(`  - use: ${runner}`, `    files: ${JSON.stringify(globs)}`);
  }

  const existing = readText(join(root, CONFIG_FILE)) ?? `${SCHEMA_LINE}\n`;
  const text = `${existing.replace(/(?<=[^\n])$/, '\n')}${lines.join('\n')}\n`;
  // A config in a form that cannot be appended to must not be broken.
  (await import('../project/config/schema')).parseConfig(text);
  writeClaim(root, CONFIG_FILE, text);
  const found = `Found ${tests.length} test file${tests.length === 1 ? '' : 's'}. Each folder that leads to one is a node.`;
  return {
    changed: [CONFIG_FILE],
    notes: [found, ...new Set(survey.notes)],
    next: tests.length > 0 ? 'spx record --all' : undefined,
  };
}

async function surveyTests(
  project: Project,
  listing: Listing,
  candidates: string[],
  signal?: AbortSignal,
): Promise<Survey> {
  const survey: Survey = { tests: new Map(), leftOut: new Map(), notes: [] };
  const leaveOut = (reason: string, files: string[]): void => {
    if (files.length > 0) survey.leftOut.set(reason, [...(survey.leftOut.get(reason) ?? []), ...files]);
  };
  const { batches, unclaimed } = await detectRunners(project, listing, candidates);
  const unasked = packageBatches(listing).filter(
    ({ runner, cwd }) => !batches.some((batch) => batch.runner === runner && batch.cwd === cwd),
  );
  const known = new Set(listing.projectFiles());
  const askedAtRoot = new Map<RunnerName, string[]>();
  for (const batch of [...unasked, ...batches].sort((a, b) => a.cwd.length - b.cwd.length)) {
    // What the runner says at the top of the project is the project's own verdict on which tests count.
    const listed =
      askedAtRoot.get(batch.runner) ?? (await askRunner(project, batch, listing, survey, signal));
    if (batch.cwd === project.root && listed.length > 0 && batch.runner !== 'node')
      askedAtRoot.set(batch.runner, listed);
    for (const file of listed) if (known.has(file)) survey.tests.set(file, batch.runner);
    leaveOut(
      `with its own config, ${batch.runner} runs no test in these`,
      batch.files.filter((file) => !survey.tests.has(file)),
    );
  }
  leaveOut(
    'no runner claims these. Name their command under "runners"',
    unclaimed.filter((file) => !survey.tests.has(file)),
  );
  return survey;
}

async function askRunner(
  project: Project,
  batch: Batch,
  listing: Listing,
  survey: Survey,
  signal?: AbortSignal,
): Promise<string[]> {
  if (batch.runner === 'command') return batch.files;
  if (batch.runner === 'node') return [...batch.files, ...(await unnamedNodeTests(project, batch, listing))];
  try {
    const listed = await listTests(project, await prepareBatch(project.root, batch), signal);
    if (Array.isArray(listed)) return listed;
    survey.notes.push(
      `${batch.runner} could not list its tests, so they were found by name: ${listed.trouble.split('\n')[0]}`,
    );
  } catch (error) {
    if (errorCode(error) !== 'SPX_NO_RUNNER') throw error;
    survey.notes.push(`${batch.runner} is missing or too old, so its tests were found by name.`);
  }
  return batch.files;
}

/** `node --test` also runs all in a `test` folder, and names such as `test-a.js`. Those that import it are tests. */
async function unnamedNodeTests(project: Project, { cwd }: Batch, listing: Listing): Promise<string[]> {
  const folder = relativePath(project.root, cwd);
  const pattern = /(^|\/)(tests?\/.*|test(-[^/]*)?|[^/]*-test)\.[cm]?[jt]s$/;
  const candidates = listing.projectFiles().filter((file) => isWithin(folder, file) && pattern.test(file));
  return candidates.filter((file) =>
    /['"]node:test['"][^]*^(await )?(test|it|describe|suite)\b/m.test(readText(listing.absolute(file)) ?? ''),
  );
}

/** The highest folder that holds no real test, or else the file itself. */
function excludingGlobs(files: string[], tests: string[]): string[] {
  const leadToTests = new Set(['.', ...tests.flatMap((file) => foldersUpwards(parentPath(file)))]);
  const widest = (file: string): string =>
    (tests.length > 0
      ? foldersUpwards(parentPath(file)).findLast((folder) => !leadToTests.has(folder))
      : undefined) ?? file;
  return [...new Set(files.map(widest))].map(literalGlob);
}

/** A wildcard wherever all that it matches are tests, so that new ones are found too. */
function claimingGlobs(files: string[], tests: Map<string, RunnerName>, listing: Listing): string[] {
  const areAllTests = (paths: string[]): boolean => paths.every((path) => tests.has(path));
  const widest = (file: string): string => {
    const [folder, ending] = [parentPath(file), /\.[\w.-]+$/.exec(lastName(file))?.[0] ?? ''];
    const alike = listing.projectFiles().filter((other) => other.endsWith(ending));
    if (ending !== extname(file) && areAllTests(alike)) return `*${ending}`;
    const isTestFolder = folder !== '.' && areAllTests(alike.filter((other) => parentPath(other) === folder));
    return isTestFolder ? `${literalGlob(folder)}/*${ending}` : literalGlob(file);
  };
  return [...new Set(files.map(widest))];
}

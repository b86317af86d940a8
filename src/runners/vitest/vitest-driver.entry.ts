/** Runs exact files through the project's own vitest. Its command line could only match them loosely. */
import { promises, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import type { TestProject, TestSpecification, Vitest } from 'vitest/node';
import { PRELOAD } from '../../inputs/recorder/handover';
import { intercept, type Log } from '../../inputs/recorder/log';
import { inodeOf, noteModule } from '../../inputs/recorder/paths';
import { importNatively } from '../import-natively';
import { readJob, report } from '../protocol';
import { PREBUNDLED } from './prebundled';
import { createReporter } from './reporter';

const [folder = '', ...args] = process.argv.splice(2);
const job = readJob(folder);
const { log } = require(PRELOAD) as { log: Log };

/** Options that choose files, or what is done with the results. Those are spx's to decide. */
const NOT_PASSED_ON =
  /^(--|color|coverage|reporters?|outputFile|update|ui|open|api|changed|related|standalone|mergeReports)$/;

async function main(): Promise<void> {
  // What vitest's own command sets before it loads a config.
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const { vitest, filter } = await createVitest();
  try {
    // The search for test files lists the whole project, and no test depends on that.
    const all =
      knownSpecifications(vitest) ??
      (await log.unobserved(() => vitest.globTestSpecifications(job.listOnly ? filter : [])));
    if (job.listOnly) for (const spec of all) report(folder, { type: 'listed', file: spec.moduleId });
    else await run(vitest, all);
  } finally {
    await close(vitest);
  }
  report(folder, { type: 'end' });
}

async function createVitest(): Promise<{ vitest: Vitest; filter: string[] }> {
  const entry = pathToFileURL(createRequire(`${job.cwd}/`).resolve('vitest/package.json'));
  const api = (await importNatively(new URL('dist/node.js', entry).href)) as typeof import('vitest/node');
  const { options: given, filter } = api.parseCLI(['vitest', ...args]);
  const options = {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !NOT_PASSED_ON.test(name))),
    run: true,
    watch: false,
    cache: false as const,
    // Its key leaves out things that a transform depends on, such as an alias in tsconfig.json.
    fsModuleCache: false,
    experimental: { ...given.experimental, fsModuleCache: false },
    reporters: [createReporter(folder)],
    ...(job.jobs && { maxWorkers: job.jobs, minWorkers: 1 }),
  };
  hideEarlierBundles();
  return { vitest: await api.createVitest('test', options), filter };
}

/** Dependencies that vite bundled earlier may be older than their sources. Its `force` does not reach every project. */
function hideEarlierBundles(): void {
  intercept(promises, 'readFile', (proceed, args) => {
    const path = typeof args[0] === 'string' ? args[0] : '';
    const isIndex = PREBUNDLED.test(path) && path.endsWith('/_metadata.json');
    return isIndex ? Promise.reject(new Error('left out by spx')) : proceed(args);
  });
}

/** Spares the search where there is one plain project, and its patterns take in each of the files. */
function knownSpecifications({ projects: [project, ...others] }: Vitest): TestSpecification[] | undefined {
  if (job.listOnly || !project || others.length > 0 || project.config.typecheck.enabled) return undefined;
  const areKnown = job.files.every((file) => file === realpathSync(file) && project.matchesTestGlob(file));
  return areKnown ? job.files.map((file) => project.createSpecification(file)) : undefined;
}

async function run(vitest: Vitest, all: TestSpecification[]): Promise<void> {
  const rank = new Map(
    job.files.flatMap((file, position) =>
      [file, realpathSync(file)].map((path) => [path, position] as const),
    ),
  );
  const specs = all.filter((spec) => rank.has(spec.moduleId));
  const included = new Set(specs.map((spec) => rank.get(spec.moduleId)));
  for (const file of job.files.filter((_, position) => !included.has(position))) {
    const cutShort = "vitest's config does not include it. Include it there, or list it under tree.exclude";
    report(folder, { type: 'result', file, passed: 0, skipped: 0, failures: [], cutShort });
  }
  if (specs.length === 0) return;

  for (const project of new Set([vitest.getRootProject(), ...vitest.projects])) makeStrict(project);
  for (const spec of specs) noteUnobservablePool(spec);
  // vitest keeps a core free for its own reporting, which here prints nothing.
  vitest.config.maxWorkers ||= availableParallelism();
  if (job.keepOrder) keepOrder(vitest, rank);
  // `start` does all that the command does, once it is given these files in place of its own search.
  const search = (vitest as unknown as { specifications: object }).specifications;
  Object.assign(search, { getRelevantTestSpecifications: () => Promise.resolve(specs) });
  await vitest.start();
  for (const project of vitest.projects) noteRunnerModules(project);
}

/** A custom environment and its imports are evaluated apart from the tests' modules, where no hook sees them. */
function noteRunnerModules({ vite }: TestProject): void {
  const files = vite.environments?.__vitest__?.moduleGraph.fileToModulesMap.keys() ?? [];
  for (const file of files) if (inodeOf(file) !== 0) noteModule(log, file);
}

/** Turns off each setting that could make a file look green, or fail it for what other files did. */
function makeStrict({ config: settings, vite }: TestProject): void {
  Object.assign(settings, { allowOnly: false, bail: 0, shard: undefined });
  // A project of a workspace can turn the module cache on for itself. It then gets an empty one.
  for (const holder of [settings, settings.experimental ?? {}])
    Object.assign(holder, { fsModuleCachePath: `${folder}/modules` });
  // From vitest 5 on, modules carry their source maps only for a debugger.
  if (log.settings.grain === 'functions')
    Object.assign(settings.inspector ?? {}, { openInMainProcess: true });
  // A snapshot that is written on the spot proves nothing.
  settings.snapshotOptions.updateSnapshot = 'none';
  Object.assign(settings.coverage, { thresholds: undefined });
  const files = [vite.config.configFile ?? [], vite.config.configFileDependencies].flat();
  for (const file of files) log.add(['module', file, inodeOf(file)]);
  log.add(['env-prefix', 'VITE']);
}

function noteUnobservablePool({ pool, moduleId }: TestSpecification): void {
  if (pool === 'forks' || pool === 'threads') return;
  log.add(['test', moduleId], `pool ${moduleId}`);
  log.add(['unobservable', `it runs in vitest's ${pool} pool`], `pool ${moduleId}`);
}

function keepOrder(vitest: Vitest, rank: Map<string, number>): void {
  const { sequence } = vitest.config;
  // A project that orders its files itself may depend on that order.
  if (sequence.sequencer.name !== 'BaseSequencer') return;
  const position = (spec: TestSpecification): number => rank.get(spec.moduleId) ?? 0;
  sequence.sequencer = class extends sequence.sequencer {
    override sort = (specs: TestSpecification[]): Promise<TestSpecification[]> =>
      Promise.resolve(specs.toSorted((a, b) => position(a) - position(b)));
  };
}

/** vitest only logs a global teardown that throws. */
async function close(vitest: Vitest): Promise<void> {
  vitest.logger.error = (...parts: unknown[]): void => {
    // It also logs a worker that is slow to end, which says nothing of the tests.
    if (parts[0] !== 'error during close') return;
    report(folder, { type: 'fault', failure: { name: 'Teardown', message: parts.map(String).join(' ') } });
  };
  await vitest.close();
}

main().then(
  () => process.exit(),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);

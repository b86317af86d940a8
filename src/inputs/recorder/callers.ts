/** Who made a call: the runner doing its job, Node loading a module, or the code under test. */
import type { Log } from './log';

/** Matches a file of one of these packages, and captures the package's folder. */
function inPackages(...names: string[]): RegExp {
  return new RegExp(`^(.*/node_modules/(?=(?:${names.join('|')})/)(?:@[^/]+/)?[^/]+)/(?!.*node_modules/)`);
}

const RUNNER_CORE = inPackages(
  '@?vitest|vite-node|tsx|source-map-support|@?jest|babel-jest',
  'jest-(?:cli|config|circus|each|haste-map|message-util|resolve|runner|runtime|snapshot|util|validate|watcher|worker)',
);
/** What runners are built from. A test can use these too, so whoever called them decides. */
const TOOLS = inPackages(
  'vite|tinypool|tinyglobby|tinyexec|tinyrainbow|fdir|std-env|ci-info|obug|write-file-atomic|synckit|get-tsconfig',
  '@?rolldown|@?rollup|@?esbuild|@oxc-[^/]*|lightningcss[^/]*|@swc|@?unrs[^/]*|@parcel|fsevents|detect-libc',
  '@babel|browserslist|yargs[^/]*|y18n|escalade|import-local|pkg-dir|find-up|locate-path|path-exists',
);
const TSX = inPackages('tsx');
/** Frames that only pass a call on. */
const GO_BETWEEN = /\/node_modules\/(graceful-fs|gensync|pirates|@nodelib|@vitest\/spy|tinyspy|jest-mock)\//;

const RealError = Error;

export interface Caller {
  /** The nearest frame outside Node and the recorder, if the stack reaches one. */
  file: string | undefined;
  /** The nearest frame outside the recorder, Node's own included. */
  top: string;
  isRunner: boolean;
  /** All of them, nearest first. */
  frames: string[];
}

/** The folder of the package that holds a file, if it is a runner or one of its tools. */
export function runnerPackageOf(file: string): string | undefined {
  return (RUNNER_CORE.exec(file) ?? TOOLS.exec(file))?.[1];
}

export function findCaller(log: Log): Caller {
  const frames = stackFiles();
  const outside = frames.filter((name) => !name.startsWith('node:') && !GO_BETWEEN.test(name));
  const [file] = outside;
  const decisive = outside.find((name) => !TOOLS.test(name));
  const isRunner =
    decisive === undefined
      ? isRunnersOwnStack(log, file, frames)
      : RUNNER_CORE.test(decisive) || decisive.startsWith(`${__dirname}/`);
  return {
    file,
    top: frames[0] ?? '',
    // A test's child has no runner, but it may have tsx to load its modules.
    isRunner: isRunner && (log.settings.runner !== undefined || TSX.test(decisive ?? '')),
    frames,
  };
}

/** For a stack with nothing but tools and Node on it. */
function isRunnersOwnStack(log: Log, tool: string | undefined, frames: string[]): boolean {
  if (tool !== undefined) return !log.isTests(tool) || tool.endsWith('/module-runner.js');
  return !log.isClaimed && frames.some((frame) => frame.startsWith('node:internal/test_runner/'));
}

/** The files on the stack, nearest first, without the recorder's own. */
export function stackFiles(): string[] {
  // oxlint-disable-next-line typescript/unbound-method -- only saved, to be put back
  const { prepareStackTrace, stackTraceLimit } = RealError;
  const holder: { stack?: NodeJS.CallSite[] | string } = {};
  try {
    RealError.stackTraceLimit = 24;
    RealError.prepareStackTrace = (_, sites) => sites;
    RealError.captureStackTrace(holder);
    const { stack = [] } = holder;
    // V8 gives plain text to a call that is made while another stack trace is being formatted.
    const files =
      typeof stack === 'string'
        ? [...stack.matchAll(/(?:\(|at (?:async )?)((?:node:|file:|\/).*?):\d+:\d+/g)].map(
            (match) => match[1] ?? '',
          )
        : stack.map((site) => site.getFileName() ?? '');
    return files.filter((file) => file && file !== __filename).map(asPath);
  } finally {
    RealError.prepareStackTrace = prepareStackTrace;
    RealError.stackTraceLimit = stackTraceLimit;
  }
}

export function asPath(location: string): string {
  return location.startsWith('file:')
    ? process.getBuiltinModule('node:url').fileURLToPath(location)
    : location;
}

/** Who made a call: the runner doing its job, Node loading a module, or the code under test. */
import type { Log } from './log';

const RUNNER_PACKAGES = [
  '@?vitest[^/]*|vite|vite-node|tinypool|tinyglobby|tinyexec|fdir|std-env|tinyrainbow',
  '@?rolldown[^/]*|@?rollup|@?esbuild|@oxc-[^/]*|lightningcss[^/]*|fsevents|detect-libc',
  '@?jest|jest-(?:cli|config|circus|each|haste-map|message-util|resolve|runner|runtime|snapshot|util|validate|watcher|worker)',
  'babel-jest|@babel/core|@swc|@?unrs[^/]*|@parcel/watcher[^/]*|ci-info|source-map-support|write-file-atomic|synckit|tsx',
];
/** Captures the package's folder. */
const RUNNER_PACKAGE = new RegExp(
  `^(.*/node_modules/(?=(?:${RUNNER_PACKAGES.join('|')})/)(?:@[^/]+/)?[^/]+)/(?!.*node_modules/)`,
);
/** Frames that only pass a call on. */
const GO_BETWEEN = /\/node_modules\/(graceful-fs|gensync|pirates|@nodelib|@vitest\/spy|tinyspy|jest-mock)\//;

const RealError = Error;

export interface Caller {
  /** The nearest frame outside Node and the recorder, if the stack reaches one. */
  file: string | undefined;
  /** The nearest frame outside the recorder, Node's own included. */
  top: string;
  isRunner: boolean;
}

/** The folder of the runner's package that holds a file, if one does. */
export function runnerPackageOf(file: string): string | undefined {
  return RUNNER_PACKAGE.exec(file)?.[1];
}

export function findCaller(log: Log): Caller {
  const frames = stackFiles();
  const file = frames.find((name) => !name.startsWith('node:') && !GO_BETWEEN.test(name));
  const isRunnerCode =
    file !== undefined && (runnerPackageOf(file) !== undefined || file.startsWith(`${__dirname}/`));
  return { file, top: frames[0] ?? '', isRunner: isRunnerCode && log.settings.runner !== undefined };
}

/** The files on the stack, nearest first, without the recorder's own. */
export function stackFiles(): string[] {
  // oxlint-disable-next-line typescript/unbound-method -- only saved, to be put back
  const { prepareStackTrace, stackTraceLimit } = RealError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    RealError.stackTraceLimit = 18;
    RealError.prepareStackTrace = (_, sites) => sites;
    RealError.captureStackTrace(holder);
    const files = (holder.stack ?? []).map((site) => site.getFileName() ?? '');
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

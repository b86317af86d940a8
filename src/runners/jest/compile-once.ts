/**
 * jest parses its own modules, and each package, again for every test file. Handing V8 the code that it made the
 * last time pays for the recorder. That code never leaves this process, and is used only for the very same source.
 */
import vm from 'node:vm';
import { intercept } from '../../inputs/recorder/log';

/** Below this, parsing is as quick as reading the code back. */
const WORTH_KEEPING = 2000;

export function compilePackagesOnce(): void {
  const kept = new Map<string, { source: string; cachedData: Buffer | undefined }>();
  intercept(vm, 'compileFunction', (proceed, args) => {
    const [source, names, options] = args as [unknown, unknown, vm.CompileFunctionOptions | undefined];
    const isPackage = options?.parsingContext && options.filename?.includes('/node_modules/');
    if (!isPackage || options.cachedData || typeof source !== 'string' || source.length < WORTH_KEEPING)
      return proceed(args);
    const key = `${options.filename} ${String(names)}`;
    const earlier = kept.get(key);
    if (earlier?.source !== source) {
      kept.set(key, { source, cachedData: undefined });
      return proceed(args);
    }
    if (earlier.cachedData) return proceed([source, names, { ...options, cachedData: earlier.cachedData }]);
    // Code that is read back can lose its way to jest's own `import()`.
    if (/\bimport\s*[(/]/.test(source)) return proceed(args);
    const compiled = proceed([source, names, { ...options, produceCachedData: true }]);
    earlier.cachedData = (compiled as { cachedData?: Buffer }).cachedData;
    return compiled;
  });
}

/**
 * jest compiles its own modules, and each package, again for every test file. Running one compiled script in each
 * sandbox pays for the recorder. Every sandbox still gets its own functions and state, from the very same source.
 */
import vm from 'node:vm';
import { intercept } from '../../inputs/recorder/log';

const { Script } = vm;
/** Without Node's flag for this, `import()` fails in a sandbox before any handler is asked. */
const CAN_IMPORT = 'SourceTextModule' in vm;

export function compilePackagesOnce(): void {
  const kept = new Map<string, { source: string; script?: vm.Script }>();
  intercept(vm, 'compileFunction', (proceed, args) => {
    const [source, names, options] = args as [string, string[], vm.CompileFunctionOptions | undefined];
    const { filename, parsingContext } = options ?? {};
    if (!parsingContext || !filename?.includes('/node_modules/')) return proceed(args);
    const header = `(function (${String(names)}) {`;
    const earlier = kept.get(header + filename);
    if (earlier?.source !== source) {
      // The first time, jest's own call shows that the source is a function's body.
      const compiled = proceed(args);
      // `import()` must reach the handler of its own sandbox.
      const isShareable = !source.startsWith('#!') && !(CAN_IMPORT && /\bimport\s*[(/]/.test(source));
      if (isShareable) kept.set(header + filename, { source });
      return compiled;
    }
    earlier.script ??= new Script(`${header}${source}\n})`, {
      filename,
      columnOffset: -header.length,
      importModuleDynamically: () => Promise.reject(new Error(`${filename} cannot use import() here`)),
    });
    return earlier.script.runInContext(parsingContext) as unknown;
  });
}

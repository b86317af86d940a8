/** What jest's resolver depends on that the modules which did load do not show. */
import { basename, dirname, resolve } from 'node:path';
import { type AnyFunction, intercept, type Log } from '../../inputs/recorder/log';
import { noteModule } from '../../inputs/recorder/paths';
import { foldersUpwards, isInside } from '../../project/paths';

export interface ModuleSettings {
  moduleDirectories?: string[];
  modulePaths?: string[];
}

const PATH = /^(\/|\.\.?(\/|$))/;

/** `running` gives the scope and config of the test file whose turn it is. */
export function watchResolver(
  log: Log,
  resolver: AnyFunction,
  running: () => { scope: string; settings: ModuleSettings },
): void {
  const noteSearch = (target: string): void => {
    const { scope } = running();
    log.add(['lookup', dirname(target), basename(target)], scope);
    for (const stem of ['index', 'package']) log.add(['lookup', target, stem], scope);
  };

  // Whoever asked for a path that is not there, a package included, gets another result once it is.
  afterEither(log, resolver, 'findNodeModule', (found, [request, options]) => {
    if (!found && PATH.test(String(request)))
      noteSearch(resolve((options as { basedir: string }).basedir, String(request)));
  });

  // Unlike the search itself, this is called again for each test file.
  afterEither(log, resolver.prototype as object, 'resolveModuleFromDirIfExists', (found, [from, request]) => {
    const { scope, settings } = running();
    if (scope === log.base) return;
    // JSON is never compiled, so nothing else shows that it was imported.
    if (typeof found === 'string' && found.endsWith('.json')) noteModule(log, found, scope);
    if (PATH.test(String(request))) return;
    for (const folder of ownModuleFolders(settings, String(from), log.settings.root))
      noteSearch(resolve(folder, String(request)));
  });
}

/** Where the config lets a file of the project hide a package. */
function ownModuleFolders(
  { moduleDirectories = [], modulePaths = [] }: ModuleSettings,
  from: string,
  root: string,
): string[] {
  const names = moduleDirectories.filter((name) => name !== 'node_modules');
  if (names.length === 0) return modulePaths;
  const start = isInside(root, from) ? from.replace(/\/node_modules\/.*/, '') : root;
  const above = foldersUpwards(start.slice(root.length + 1) || '.');
  return [...modulePaths, ...above.flatMap((folder) => names.map((name) => resolve(root, folder, name)))];
}

/** Follows a method and its `Async` twin. */
function afterEither(
  log: Log,
  owner: object,
  name: string,
  note: (found: unknown, args: unknown[]) => void,
): void {
  for (const method of [name, `${name}Async`]) {
    intercept(owner, method, (proceed, args) => {
      const noted = (found: unknown): unknown => (log.observe(() => note(found, args)), found);
      const found = proceed(args);
      return found instanceof Promise ? found.then(noted) : noted(found);
    });
  }
}

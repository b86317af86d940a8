/** What the text of one of the project's modules tells, where no recorder can see. A wrong match only costs a run. */

const SPECIFIER =
  /\b(?:from|import|require|(?:doM|unm|m)ock|(?:import|require)(?:Actual|Mock)|resolve)\s*(\()?\s*(['"])([^'"\n]+)\2/g;
const COMPUTED_IMPORT =
  /\b(?:import|require|(?:require|import\.meta)\.resolve|require(?:Actual|Mock))\s*\(\s*(?!['"][^'"\n]*['"]\s*[),]|\))/;

/** A runner has these loaded already, so what they then read for someone else looks like the runner's own work. */
const BUNDLER = /^(vite|vite-node|esbuild|rolldown|rollup|tsup|tsdown|unbuild|@swc\/core|lightningcss)(\/|$)/;
const BUNDLING =
  /\b(build|bundle|transformFile|context|create(Server|Builder)|runnerImport|preview|rolldown|rollup)(Sync|Async)?\s*\(/;

export interface ModuleText {
  imports: { specifier: string; isCall: boolean }[];
  hasComputedImport: boolean;
  /** The bundler that it sets to work. */
  bundler: string | undefined;
  /** What it may use of a `stat`, beyond size and type. */
  statParts: ('mode' | 'time')[];
}

export function scanModule(text: string): ModuleText {
  const imports = [...text.matchAll(SPECIFIER)].map(([, call, , specifier = '']) => ({
    specifier: specifier.replace(/\?.*/, ''),
    isCall: call !== undefined,
  }));
  const bundler = imports.find(({ specifier }) => BUNDLER.test(specifier))?.specifier;
  return {
    imports,
    hasComputedImport: COMPUTED_IMPORT.test(text),
    bundler: bundler && BUNDLING.test(text) ? bundler : undefined,
    statParts: [
      ...(/\bmode\b/.test(text) ? (['mode'] as const) : []),
      ...(/\b(m|c|birth)time/.test(text) ? (['time'] as const) : []),
    ],
  };
}

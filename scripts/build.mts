/** Builds `dist/`. Libraries are bundled, since resolving them at run time would double a quick command's time. */
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build, type BuildOptions } from 'rolldown';
import license from 'rollup-plugin-license';
import { configSchema } from '../src/project/config/schema';
import { holdBuiltins } from './hold-builtins.mts';
import { SOURCE_DIGEST } from './source-digest.mts';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => join('src', file));
const stem = (file: string): string => basename(file).split('.')[0] ?? file;
const notices = new Map<string, string>();

/** Each file that Node loads costs about half a millisecond, so modules that quick commands need together share one. */
const GROUPS = {
  core: /src\/(project\/(errors|package|stdio|suggest|paths|files|hash|limits|project|local-index|local-state|root|collections|time|stat-cache|environment)|report\/lines|cli\/(catalog|command|parse|terminal)|features\/locate|scenarios\/state\/path)\.ts$|\/package\.json$|fastest-levenshtein|rolldown\/runtime/,
  'tree-answers':
    /src\/(tree\/(last-answer|status|check)|report\/(text\/)?status|cli\/(tree-options|progress))\.ts$|fnv1a/,
  writing: /src\/project\/(lock|claims|guard-folder)\.ts$/,
  children: /src\/project\/(process|pipes|git|glob|listing)\.ts$/,
  'scenario-steps':
    /src\/(project\/(lease|stamp)\.ts$|scenarios\/(state\/(?!housekeeping)|judge\/|(step|control|progress|suite\/(load|find|model|select|order))\.ts$))/,
  'feature-reading':
    /src\/(report\/text\/(features|feature-results)|features\/(query|claims|claims-index|standing|list\/(load|parse|json|criteria|ids|model|vocabulary|verify-field)|evidence\/(receipt|freshness|code|code-files|outputs)))\.ts$/,
};
const codeSplitting = {
  includeDependenciesRecursively: false,
  groups: Object.entries(GROUPS).map(([name, test]) => ({ name, test })),
};

function bundle(input: Record<string, string>, chunkPrefix: string): BuildOptions {
  return {
    input,
    platform: 'node',
    transform: { define: { 'process.env.SPX_SOURCE_DIGEST': JSON.stringify(SOURCE_DIGEST) } },
    preserveEntrySignatures: 'allow-extension',
    // These cannot be bundled. valibot is, and is a dependency only for the library's types.
    external: ['oxc-parser', 'playwright-core'],
    // jsonc-parser's `main` build cannot be bundled.
    resolve: { mainFields: ['module', 'main'] },
    // Its formatter, which spx does not use, builds a table on load.
    treeshake: { moduleSideEffects: (id) => !id.includes('jsonc-parser') },
    plugins: [
      Object.values(input).every((file) => file.startsWith('src/runners/')) && holdBuiltins,
      license({
        thirdParty(libraries) {
          for (const { name, license: kind, licenseText } of libraries) {
            notices.set(name ?? '', `${name} (${kind})\n\n${licenseText ?? ''}`);
          }
        },
      }),
    ],
    output: {
      dir: 'dist',
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: `${chunkPrefix}-[name]-[hash].cjs`,
      // A real `import()` would start Node's ES module loader, which costs several milliseconds.
      dynamicImportInCjs: false,
      ...(chunkPrefix === 'shared' && { codeSplitting }),
      minify: !process.env.SPX_DEBUG,
    },
  };
}

const commands = readdirSync('src/cli/commands').map((file) => [
  `command-${stem(file)}`,
  `src/cli/commands/${file}`,
]);

rmSync('dist', { recursive: true, force: true });
await Promise.all(
  [
    bundle({ spx: 'src/cli/bin.ts' }, 'bin'),
    bundle({ cli: 'src/cli/main.ts', index: 'src/index.ts', ...Object.fromEntries(commands) }, 'shared'),
    // `NAME.entry.ts` is a program that something other than the CLI loads: a host, or a test runner.
    ...sources
      .filter((file) => file.endsWith('.entry.ts'))
      .map((file) => bundle({ [stem(file)]: file }, stem(file))),
  ].map((options) => build(options)),
);
for (const file of sources.filter((source) => extname(source) === '.py'))
  copyFileSync(file, join('dist', basename(file)));
chmodSync('dist/spx.cjs', 0o755);
// Node finds the names that an ES module can import by scanning the text, and does not know the minified form.
writeFileSync(
  'dist/index.cjs',
  readFileSync('dist/index.cjs', 'utf8').replaceAll('enumerable:!0', 'enumerable:true'),
);

const jsonSchema = toJsonSchema(configSchema, { typeMode: 'input', errorMode: 'ignore' });
writeFileSync('dist/spx.config.schema.json', `${JSON.stringify(jsonSchema, null, 2)}\n`);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...notices.values()].sort().join('\n\n'));

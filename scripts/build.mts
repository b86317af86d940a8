/** Builds `dist/`. Libraries are bundled, since resolving them at run time would double a quick command's time. */
import { chmodSync, copyFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build, type BuildOptions } from 'rolldown';
import license from 'rollup-plugin-license';
import { configSchema } from '../src/project/config/schema';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => join('src', file));
const stem = (file: string): string => basename(file).split('.')[0] ?? file;
const notices = new Map<string, string>();

function bundle(input: Record<string, string>, chunkPrefix: string): BuildOptions {
  return {
    input,
    platform: 'node',
    // These cannot be bundled. valibot is, and is a dependency only for the library's types.
    external: ['oxc-parser', 'playwright-core'],
    // jsonc-parser's `main` build cannot be bundled.
    resolve: { mainFields: ['module', 'main'] },
    // Its formatter, which spx does not use, builds a table on load.
    treeshake: { moduleSideEffects: (id) => !id.includes('jsonc-parser') },
    plugins: [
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

const jsonSchema = toJsonSchema(configSchema, { typeMode: 'input', errorMode: 'ignore' });
writeFileSync('dist/spx.config.schema.json', `${JSON.stringify(jsonSchema, null, 2)}\n`);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...notices.values()].sort().join('\n\n'));

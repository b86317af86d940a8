/** Prints `docs/reference.md`, from the built commands and the config's schema. */
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { Command, Group } from '../src/cli/command';
import { optionLabel } from '../src/cli/help';
import { LIMITS } from '../src/project/limits';

interface Schema {
  description?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  enum?: string[];
}

const row = (...cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function describeCommand(name: string, command: Command | Group): string[] {
  if ('commands' in command) {
    return Object.entries(command.commands).flatMap(([inner, each]) =>
      describeCommand(`${name} ${inner}`, each),
    );
  }
  const options = Object.entries(command.options ?? {}).map(
    ([key, option]) => `- \`${optionLabel(key, option)}\`: ${option.help}`,
  );
  return [
    `### \`${[name, command.args].filter(Boolean).join(' ')}\``,
    `${command.summary}.`,
    options.join('\n'),
  ].filter(Boolean);
}

function describeKeys({ properties = {} }: Schema, prefix: string): string[] {
  return Object.entries(properties).flatMap(([key, schema]) => [
    row(`\`${prefix}${key}\``, schema.description ?? ''),
    ...describeKeys(schema.items ?? schema, `${prefix}${key}${schema.items ? '[]' : ''}.`),
  ]);
}

const require = createRequire(import.meta.url);
const commands = readdirSync('dist').flatMap((file) => {
  const name = /^command-(.*)\.cjs$/.exec(file)?.[1];
  return name
    ? describeCommand(`spx ${name}`, (require(resolve('dist', file)) as { command: Command | Group }).command)
    : [];
});
const schema = JSON.parse(readFileSync('dist/spx.config.schema.json', 'utf8')) as Schema;

console.log(`# Config and CLI reference

<!-- Written by \`npm run reference\`. -->

The project root is the nearest folder upwards with an \`spx.config.yaml\`, a spec tree or a git checkout.

Every command takes \`--help\`, which has examples, and \`--json\`, which prints one JSON document and nothing else on stdout. An
error is \`{"ok": false, "error": {"code", "message", "file", "line", "hint"}}\`. Colour and progress appear on a terminal only,
and \`NO_COLOR\` turns colour off.

| Exit code | Meaning |
| --- | --- |
| 0 | The claims hold. \`status\`, \`why\` and \`list\` exit 0 whatever the states are. |
| 1 | A claim does not hold. |
| 2 | Bad usage, input or environment. |
| 130 | Interrupted. |

## Config

\`spx.config.yaml\` is optional, and so is each key. Its JSON Schema is \`spx-ledger/spx.config.schema.json\`. An unknown key is an
error, and one value can stand for a list of one.

| Key | Meaning |
| --- | --- |
${describeKeys(schema, '').join('\n')}

## Limits

| What | At most |
| --- | --- |
| A config, record, suite or list | ${LIMITS.fileBytes / 2 ** 20} MiB |
| Nesting in YAML or JSON | ${LIMITS.nesting} levels |
| Values in a YAML file, with aliases expanded | ${LIMITS.yamlValues.toLocaleString('en')} |
| Output kept from each stream of a process | ${LIMITS.outputBytes / 2 ** 20} MiB |

## Library

\`\`\`ts
import { check, features, openProject, scenarios } from 'spx-ledger';

const project = await openProject('.');
const { ok, nodes, tests } = await check(project, { targets: ['spx/10-cart.capability'], changed: true });
\`\`\`

Each operation takes the project and its options, and gives what \`--json\` prints. Those of the tree are at the top level, and the
others are under \`features\` and \`scenarios\`. Bad input throws an \`SpxError\`, whose \`code\` is stable.

## Commands

${commands.join('\n\n')}`);

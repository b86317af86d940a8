import { join } from 'node:path';
import { stdioServer } from '../../project/config/scenarios';
import { SpxError } from '../../project/errors';
import { readExactText, withoutBom } from '../../project/files';
import type { Project } from '../../project/project';
import { suggest } from '../../project/suggest';
import { validate } from '../../project/validate';
import { parseYaml } from '../../project/yaml';
import { valuesAt } from '../judge/json';
import type { Server, Suite } from '../suite/model';

const MCP_FILE = '.mcp.json';

/** A test's server: from the suite, the config or `.mcp.json`, in that order. It may go unnamed if it is the only one. */
export function findServer(
  { root, config }: Project,
  suite: Suite,
  named: string | undefined,
): Server | string {
  const declared = new Map(Object.entries({ ...config.scenarios?.servers, ...suite.servers }));
  const own = named === undefined ? declared.size === 1 && [...declared.values()][0] : declared.get(named);
  if (own) return own;

  const document = parseYaml(
    withoutBom(readExactText(join(root, MCP_FILE), MCP_FILE) ?? ''),
    MCP_FILE,
    'typed',
  );
  const shared = Object.keys(valuesAt(document.value, ['mcpServers'])[0] ?? {});
  const names = [...new Set([...declared.keys(), ...shared])];
  const name = named ?? (names.length === 1 ? names[0] : undefined);
  if (name === undefined || !shared.includes(name)) {
    const hint =
      names.length > 0
        ? suggest(name ?? '', names)
        : `Define one under "servers" in the suite, or in ${MCP_FILE}.`;
    return `${name === undefined ? 'names no MCP server' : `names the unknown MCP server "${name}"`}. ${hint}`;
  }
  const path = ['mcpServers', name];
  // The file belongs to the agent clients, which have more keys for a server than spx needs.
  const entries = Object.entries(valuesAt(document.value, path)[0] ?? {}).filter(
    ([key]) => key in stdioServer.entries,
  );
  const entry = { ...document, value: Object.fromEntries(entries), lineOf: () => document.lineOf(path) };
  return validate(stdioServer, entry, 'An mcp test needs a server that runs on stdio.');
}

/** Fills `${VAR}` and `${VAR:-default}` from the environment, as the agent clients do. */
export function withEnvironment({ command, args = [], env = {}, cwd = '.' }: Server): Required<Server> {
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
      const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
      if (value !== undefined) return value;
      throw new SpxError(
        'SPX_CANNOT_START',
        `the MCP server ${command} needs the environment variable ${name}`,
        {
          hint: `Set it, or write \${${name}:-default}.`,
        },
      );
    });
  const values = Object.entries(env).map(([name, value]) => [name, expand(value)]);
  return {
    command: expand(command),
    args: args.map(expand),
    env: Object.fromEntries(values),
    cwd: expand(cwd),
  };
}

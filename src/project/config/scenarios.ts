import * as v from 'valibot';
import { closedObject, oneOrMore } from '../validate';
import { seconds, setting, text } from './fields';

const word = v.pipe(
  v.union([v.string(), v.number(), v.boolean()]),
  v.transform((value) => String(value)),
);

export const stdioServer = closedObject({
  type: setting(v.literal('stdio'), 'Only stdio servers are supported.'),
  command: text,
  args: setting(oneOrMore(word), 'Its arguments. No shell sees them.'),
  env: setting(v.record(v.string(), word), "Added to spx's own environment."),
  cwd: setting(text, 'Its working directory, relative to the project root.'),
});

export const serversByName = v.record(v.string(), stdioServer);

export const scenariosSection = closedObject({
  suite: setting(text, 'The default suite. Default: tests/functional/tests.yaml or .json.'),
  agent: setting(
    v.picklist(['claude', 'codex', 'gemini']),
    'The client for actions. Default: the first on PATH.',
  ),
  agent_args: setting(oneOrMore(word), 'Extra arguments for the client, such as the tools that it may use.'),
  agent_command: setting(text, 'A shell command that answers actions: prompt on stdin, response on stdout.'),
  timeout: setting(seconds, 'Seconds for a test that sets no timeout. Default: 300.'),
  servers: setting(serversByName, 'MCP servers that mcp tests can name.'),
});

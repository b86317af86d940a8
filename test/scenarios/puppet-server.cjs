// An MCP server that misbehaves on request. It notes each start, and has a child that would outlive it.
const { spawn } = require('node:child_process');
const { appendFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

appendFileSync('children', `${spawn('sleep', ['600'], { stdio: 'ignore' }).pid}\n`);
console.log('a log line on stdout\n{"level": "info"}');

const text = (words, isError) => ({ result: { content: [{ type: 'text', text: words }], isError } });
const tools = {
  echo: (input) => text(JSON.stringify(input)),
  env: () => text(process.env.GREETING),
  refuse: () => text('not allowed', true),
  hang: () => undefined,
  crash() {
    console.error('out of cheese');
    process.exit(1);
  },
};
const inputSchema = { type: 'object', properties: { n: { type: 'integer' }, s: { type: 'string' } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'puppet', version: '1' } },
  }),
  'tools/list': () => ({ result: { tools: [{ name: 'echo', inputSchema }] } }),
  'tools/call': ({ name, arguments: input }) =>
    tools[name] ? tools[name](input) : { error: { code: -32602, message: `no tool ${name}` } },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = methods[method]?.(params);
  if (reply) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});

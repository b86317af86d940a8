import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { cleanEnv, SPX } from '../support/repo';

/** The official client on the built binary. Anything on stdout that is not the protocol fails the test. */
export async function connect(repo, { args = [], options = {} } = {}) {
  const client = new Client({ name: 'test', version: '1.0.0' }, options);
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [SPX, 'mcp', ...args],
    cwd: repo.dir,
    env: cleanEnv(),
  });
  await client.connect(transport);
  onTestFinished(async () => {
    await client.close();
    expect(errors).toEqual([]);
  });
  async function call(name, input = {}, requestOptions = {}) {
    const {
      content,
      isError = false,
      _meta,
    } = await client.callTool({ name, arguments: input }, requestOptions);
    return { text: content[0].text, image: content[1], isError, ok: _meta?.['spx/ok'] };
  }
  return { client, call, pid: transport.pid };
}

/**
 * The scripted model. A step is the same for every client:
 *
 *   { say }                           a reply, which ends the turn
 *   { shell }                         a shell command
 *   { view }                          reads a file or an image
 *   { write, content }                writes a whole file
 *   { edit, before, after }           replaces whole lines of a file
 *   { tool, input }                   any tool, by the client's own name for it
 *   { error }                         that HTTP status
 *
 * A list of steps as one step makes parallel calls. A request has `latest` (all text since the model last
 * spoke), `texts` (the whole conversation) and `body`. Past the end of a script the model says "Done."
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export async function startModel(client, firstScript, project, socket) {
  const requests = [];
  let nextStep;
  const script = (steps) => {
    const rest = Array.isArray(steps) && [...steps];
    nextStep = rest ? () => rest.shift() : steps;
  };
  script(firstScript);

  async function serve(request, response) {
    const body = JSON.parse((await text(request)) || '{}');
    const turns = client.turns(request.url, body);
    if (!turns) return response.writeHead(200, JSON_TYPE).end(JSON.stringify(client.aside ?? {}));
    const since = turns.findLastIndex((turn) => turn.fromModel) + 1;
    const texts = turns.map((turn) => strings(turn.content).join('\n'));
    requests.push({ latest: texts.slice(since).join('\n'), texts, body });
    const step = (await nextStep(requests.at(-1))) ?? { say: 'Done.' };
    if (step.error) {
      const error = { type: 'invalid_request_error', code: step.error, message: 'scripted failure' };
      return response.writeHead(step.error, JSON_TYPE).end(JSON.stringify({ type: 'error', error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of client.events([step].flat(), `call_${requests.length}`, project)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  }

  // The socket is how a client inside a network namespace gets here.
  const servers = [createServer(serve).listen(0, '127.0.0.1'), createServer(serve).listen(socket)];
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const close = () => servers.forEach((server) => server.close().closeAllConnections());
  return { port: servers[0].address().port, socket, requests, script, close };
}

const JSON_TYPE = { 'content-type': 'application/json' };
const NOT_TEXT = /^(type|role|name|id|call_id|tool_use_id|cache_control|data|image_url|thoughtSignature)$/;

function strings(value) {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, item]) => (NOT_TEXT.test(key) ? [] : strings(item)));
}

// Runs inside a new network namespace, where the model's port is all that a client can reach.
import { execFileSync, spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';

const [port, socket, program, ...args] = process.argv.slice(2);

execFileSync('ip', ['link', 'set', 'lo', 'up']);
createServer((client) => {
  const model = connect(socket);
  client.on('error', () => model.destroy()).pipe(model);
  model.on('error', () => client.destroy()).pipe(client);
}).listen(Number(port), '127.0.0.1', () => {
  const child = spawn(program, args, { stdio: 'inherit' });
  child.on('exit', (code) => process.exit(code ?? 1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
});

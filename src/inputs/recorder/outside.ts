/** Ways out of the process that cannot be followed: sockets and native code. */
import dgram from 'node:dgram';
import dns from 'node:dns';
import net from 'node:net';
import { basename } from 'node:path';
import { findCaller, runnerPackageOf } from './callers';
import { before, type Log } from './log';
import { noteModule } from './paths';

const LOOPBACK = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/;

export function watchOutside(log: Log): void {
  const giveUp = (reason: string): void => {
    const caller = findCaller(log);
    if (!caller.isRunner) log.add(['unobservable', reason], log.scopeFor(caller.file));
  };
  before(log, net.Socket.prototype, 'connect', (args) => {
    const caller = findCaller(log);
    if (!caller.isRunner) log.add(['connect', addressOf(args)], log.scopeFor(caller.file));
  });
  // Through `emit`, since a listener of ours would show in the server's own count of them.
  before(log, net.Server.prototype, 'emit', ([event], server) => {
    const address = event === 'listening' ? (server as net.Server).address() : null;
    if (address) log.add(['listen', typeof address === 'string' ? address : `localhost:${address.port}`]);
  });
  watchNativeBuiltins(log);
  for (const name of ['send', 'bind'])
    before(log, dgram.Socket.prototype, name, () => giveUp('it uses a UDP socket'));
  before(log, process, 'binding', ([name]) => {
    if (name === 'fs' || name === 'spawn_sync') giveUp(`it uses process.binding('${name}')`);
  });
  before(log, process, 'dlopen', ([, path]) => {
    noteModule(log, String(path));
    const { isRunner, file } = findCaller(log);
    if (runnerPackageOf(String(path)) && isRunner && !log.isTests(file ?? '')) return;
    log.add(['unobservable', `it loads the native add-on ${basename(String(path))}`]);
  });
  for (const resolver of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    for (const name of Object.getOwnPropertyNames(resolver).filter((key) =>
      /^(resolve|reverse|lookup)/.test(key),
    )) {
      before(log, resolver, name, ([host]) => {
        if (!LOOPBACK.test(String(host))) giveUp(`it looks up ${String(host)}`);
      });
    }
  }
}

/** These open files from native code. The only sign that one loads is its entry in Node's list of modules. */
function watchNativeBuiltins(log: Log): void {
  const additions = new Proxy([], {
    set(target, key, entry: unknown, list: object) {
      const name = /^NativeModule (sqlite|wasi)$/.exec(String(entry))?.[1];
      if (name) log.add(['unobservable', `it uses node:${name}`]);
      return Reflect.set(target, key, entry, list);
    },
  });
  Object.setPrototypeOf(Reflect.get(process, 'moduleLoadList'), additions);
}

/** `connect` takes a port and a host, a path, options, or Node's own array of parsed arguments. */
function addressOf([first, second]: unknown[]): string {
  const given = Array.isArray(first) ? (first[0] as unknown) : first;
  const options = (
    typeof given === 'object'
      ? given
      : Number.isNaN(Number(given))
        ? { path: given }
        : { port: given, host: second }
  ) as { path?: string; port?: number; host?: unknown };
  const host = typeof options.host === 'string' && !LOOPBACK.test(options.host) ? options.host : 'localhost';
  return options.path || `${host}:${options.port}`;
}

/** Starts the app that pages are loaded from, and stops it again. */
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SpxError } from '../../project/errors';
import { interruptedError, type ProcessResult, shellCommand, startProcess } from '../../project/process';
import type { Project } from '../../project/project';
import { CONFIG_FILE } from '../../project/root';
import { takeLease } from '../../project/lease';
import { type CheckResult, failure } from './result';

type AppConfig = NonNullable<NonNullable<Project['config']['features']>['app']>;

export interface App {
  url: string;
  /** Set if it did not come up. That fails the features that need it: broken code is the usual cause. */
  fault?: CheckResult | undefined;
  stop(): Promise<void>;
}

const DEFAULT_SECONDS = 60;
const POLL_MS = 40;
const FREE_PORT = '{port}';
/** What a server or proxy answers while the app behind it is still starting. */
const NOT_READY = [502, 503, 504];

export async function startApp(root: string, app: AppConfig, signal: AbortSignal | undefined): Promise<App> {
  if (app.start === undefined) return { url: parseUrl(app.url).href, stop: async () => {} };
  if (app.url.includes(FREE_PORT)) {
    const port = String(await freePort());
    return launch(root, { ...app, url: app.url.replaceAll(FREE_PORT, port) }, { PORT: port }, signal);
  }
  const leave = await takeTurn(root, signal);
  try {
    const running = await launch(root, app, {}, signal);
    return { ...running, stop: () => running.stop().finally(leave) };
  } catch (error) {
    leave();
    throw error;
  }
}

async function launch(
  root: string,
  { start = '', url, reuse, timeout = DEFAULT_SECONDS }: AppConfig,
  env: Record<string, string>,
  signal: AbortSignal | undefined,
): Promise<App> {
  const address = parseUrl(url);
  if (await isListening(address)) {
    if (reuse) return { url, stop: async () => {} };
    throw new SpxError(
      'SPX_APP_RUNNING',
      `something already answers at ${url}, and it may not be this code`,
      {
        hint: `Stop it. Or, in ${CONFIG_FILE}, put ${FREE_PORT} in features.app.url or set features.app.reuse: true.`,
      },
    );
  }
  const child = startProcess(shellCommand(start), { cwd: root, env: { ...process.env, ...env }, signal });
  let hasEnded = false;
  const ended: Promise<ProcessResult | undefined> = child.result
    .catch(() => undefined)
    .finally(() => (hasEnded = true));
  const stop = async (): Promise<void> => {
    child.stop();
    await ended;
  };
  const deadline = Date.now() + timeout * 1000;
  while (!hasEnded && Date.now() < deadline) {
    if (await answers(address, deadline - Date.now())) return { url, stop };
    await sleep(POLL_MS);
  }
  const endedByItself = hasEnded;
  await stop();
  if (signal?.aborted) throw interruptedError();
  const { exitCode, stdout = '', stderr = '' } = (await ended) ?? {};
  const reason = endedByItself
    ? `the app exited with ${exitCode ?? 'a signal'} before it answered at ${url}`
    : `the app did not answer at ${url} within ${timeout} s`;
  return { url, stop, fault: failure(reason, stdout + stderr) };
}

function parseUrl(url: string): URL {
  if (URL.canParse(url)) return new URL(url);
  const hint = `Write it like http://localhost:3000. ${FREE_PORT} needs features.app.start.`;
  throw new SpxError('SPX_INVALID', `features.app.url: "${url}" is not a URL`, { file: CONFIG_FILE, hint });
}

function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = connect({ host, port: Number(port || (protocol === 'https:' ? 443 : 80)), timeout: 2000 });
  return new Promise<boolean>((resolve) => {
    socket.on('connect', () => resolve(true));
    for (const event of ['error', 'timeout']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

async function answers(url: URL, timeoutMs: number): Promise<boolean> {
  const { get } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  return new Promise((resolve) => {
    get(url, { agent: false, signal: AbortSignal.timeout(Math.ceil(Math.max(timeoutMs, 1))) }, (response) => {
      response.destroy();
      resolve(!NOT_READY.includes(response.statusCode ?? 0));
    }).on('error', () => resolve(false));
  });
}

function freePort(): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer().on('error', reject);
    server.listen(0, '127.0.0.1', () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** One fixed port serves one spx at a time. Gives the function that ends this one's turn. */
async function takeTurn(root: string, signal: AbortSignal | undefined): Promise<() => void> {
  for (;;) {
    const leave = takeLease(root, 'app');
    if (typeof leave === 'function') return leave;
    if (signal?.aborted) throw interruptedError();
    await sleep(POLL_MS * 5);
  }
}

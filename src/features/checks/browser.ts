/** One browser and one app for any number of visits, each with cookies and storage of its own. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { SpxError } from '../../project/errors';
import { unlessMissing } from '../../project/files';
import { interruptedError } from '../../project/process';
import type { Project } from '../../project/project';
import { CONFIG_FILE } from '../../project/root';
import type { Step } from '../list/model';
import { type App, startApp } from './app';
import { findBrowser } from './find-browser';
import { visitPage } from './page';
import { type CheckResult, failure } from './result';
import { browserMessage } from './steps';

export interface PageRequest {
  /** Absolute, or relative to the app. Without an app, a file of the project. */
  url: string;
  steps?: readonly Step[] | undefined;
  timeout?: number | undefined;
  fullPage?: boolean | undefined;
}

export interface BrowserSession {
  visit(request: PageRequest): Promise<CheckResult>;
  close(): Promise<void>;
}

const STEP_SECONDS = 5;
const VIEWPORT = '1280x720';
/** Playwright itself turns off background networking, updates and sync. */
const FLAGS = ['--disable-gpu', '--disable-quic'];

/** Throws at once if there is no browser. Nothing starts before the first visit. */
export function openBrowser(project: Project, signal: AbortSignal | undefined): BrowserSession {
  const { app: appConfig, browser: settings = {} } = project.config.features ?? {};
  const executablePath = findBrowser(project);
  const [width, height] = (settings.viewport ?? VIEWPORT).split('x').map(Number) as [number, number];
  let app: Promise<App> | undefined;
  let browser: Promise<Browser> | undefined;

  const close = async (): Promise<void> => {
    signal?.removeEventListener('abort', abort);
    await Promise.allSettled([browser?.then((open) => open.close()), app?.then((running) => running.stop())]);
  };
  const abort = (): void => void close();
  signal?.addEventListener('abort', abort);

  const visit = async ({ url, steps = [], timeout, fullPage = false }: PageRequest): Promise<CheckResult> => {
    const own = ownAddress(project, url);
    if (own === undefined && /^[a-z][a-z\d+.-]*:/i.test(url))
      return failure(`"${url}" is not an http, https or file URL`);
    if (own === undefined && !appConfig) {
      const advice = `Give a whole URL, or set features.app.url in ${CONFIG_FILE}.`;
      return failure(`"${url}" is neither a whole URL nor a file of the project`, advice);
    }
    // A turn at a fixed port can be long in coming, so the browser waits for the app.
    const running =
      appConfig && !own?.startsWith('file:')
        ? await (app ??= startApp(project.root, appConfig, signal))
        : undefined;
    if (running?.fault) return running.fault;
    const context = await (
      await (browser ??= launch(executablePath))
    ).newContext({ viewport: { width, height } });
    try {
      return await visitPage(await context.newPage(), {
        url: own ?? new URL(url, running?.url).href,
        steps,
        timeoutMs: (timeout ?? settings.timeout ?? STEP_SECONDS) * 1000,
        allowedErrors: settings.allow_errors ?? [],
        fullPage,
      });
    } finally {
      await context.close().catch(() => {});
    }
  };
  // An interrupted page looks like a failed one, and must not be stored as such.
  const unlessInterrupted = (): void => {
    if (signal?.aborted) throw interruptedError();
  };
  return { visit: (request) => visit(request).finally(unlessInterrupted), close };
}

/** The whole URL, if it has one without the app. */
function ownAddress({ root, config }: Project, url: string): string | undefined {
  const whole = /^(localhost|[\d.]+):\d+/.test(url) ? `http://${url}` : url;
  if (/^(https?|file):\/\//i.test(whole) && URL.canParse(whole)) return new URL(whole).href;
  const path = url.replace(/[?#].*/s, '');
  const isFile = !config.features?.app && unlessMissing(() => statSync(join(root, path)))?.isFile();
  return isFile ? pathToFileURL(join(root, path)).href + url.slice(path.length) : undefined;
}

async function launch(executablePath: string): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  try {
    // spx handles signals itself, so that the app is stopped too.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    return await chromium.launch({ executablePath, args: FLAGS, ...signals });
  } catch (error) {
    throw new SpxError('SPX_NO_BROWSER', `cannot start ${executablePath}: ${browserMessage(error)}`, {
      hint: `Run it by hand to see why, or set features.browser.path in ${CONFIG_FILE}.`,
    });
  }
}

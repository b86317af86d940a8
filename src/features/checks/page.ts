/** Loads one page, performs steps on it, and judges what it shows. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request, Response } from 'playwright-core';
import { imageFault } from '../evidence/image';
import type { Step } from '../list/model';
import { type CheckResult, failure, PASSED } from './result';
import { browserMessage, performStep, type Stage } from './steps';

export interface Visit {
  url: string;
  steps: readonly Step[];
  /** How long each step, and the first drawing of the page, may take. */
  timeoutMs: number;
  /** Console errors that contain one of these fail nothing. */
  allowedErrors: readonly string[];
  fullPage: boolean;
}

/** A development server may compile the page on its first request. */
const MIN_LOAD_MS = 30_000;
const QUIET_MS = 250;
/** A page that polls or streams is never quiet. */
const MAX_SETTLE_MS = 3000;
const POLL_MS = 25;
/** Runs in the page. A gradient behind nothing is a picture, but no page. */
const IS_ONLY_BACKGROUND = `!!document.body && !document.body.innerText.trim() &&
  ![...document.body.querySelectorAll('*')].some((element) => element.shadowRoot || element.getBoundingClientRect().height > 0)`;

export async function visitPage(page: Page, visit: Visit): Promise<CheckResult> {
  page.setDefaultTimeout(visit.timeoutMs);
  const loadMs = Math.max(visit.timeoutMs, MIN_LOAD_MS);
  const errors = watchErrors(page, visit.allowedErrors);
  const stage: Stage = { page, settle: watchRequests(page), open: (url) => open(page, url, loadMs) };
  page.on('dialog', (dialog) => void dialog.accept().catch(() => {}));

  const loadFault = await stage.open(visit.url);
  if (loadFault && !loadFault.startsWith('HTTP')) return failure(loadFault);
  const stepFault = loadFault ? undefined : await performSteps(stage, visit.steps, errors);
  const isSound = (): boolean => !loadFault && !stepFault && errors.length === 0;
  if (isSound()) await stage.settle();

  const shoot = (): Promise<Buffer> =>
    page.screenshot({ fullPage: visit.fullPage, animations: 'disabled', timeout: loadMs });
  let image: Buffer | undefined;
  let pictureFault: string | undefined;
  // A page that draws itself late gets as long as a step does.
  const deadline = Date.now() + visit.timeoutMs;
  try {
    do {
      image = await shoot();
      const fault = imageFault(image) ?? ((await page.evaluate(IS_ONLY_BACKGROUND)) ? 'is blank' : undefined);
      pictureFault = fault && `the page ${fault}`;
    } while (pictureFault && isSound() && Date.now() < deadline && (await sleep(QUIET_MS, true)));
  } catch (error) {
    pictureFault = `the page could not be pictured: ${browserMessage(error)}`;
  }

  // An error comes before the step that it broke.
  const [reason, ...others] = [loadFault, ...new Set(errors), stepFault].filter(
    (fault) => fault !== undefined,
  );
  const cause = reason ?? pictureFault;
  return { ...(cause === undefined ? PASSED : failure(cause, loadFault ? '' : others.join('\n'))), image };
}

async function performSteps(
  stage: Stage,
  steps: readonly Step[],
  errors: readonly string[],
): Promise<string | undefined> {
  for (const [i, step] of steps.entries()) {
    if (errors.length > 0) break;
    const fault = await performStep(stage, step);
    if (fault)
      return `step ${i + 1} (${Object.keys(step).find((key) => key !== 'in' && key !== 'value')}): ${fault}`;
  }
  return undefined;
}

async function open(page: Page, url: string, timeout: number): Promise<string | undefined> {
  // Chromium gives no response for an error status without a body, only a network error.
  let status = 0;
  const noteStatus = (response: Response): void => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame())
      status = response.status();
  };
  page.on('response', noteStatus);
  const error: unknown = await page.goto(url, { timeout }).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  page.off('response', noteStatus);
  if (status >= 400) return `HTTP ${status} from ${url}`;
  return error === undefined ? undefined : cannotLoad(url, browserMessage(error));
}

function cannotLoad(url: string, message: string): string {
  const code = /net::ERR_(\w+)/.exec(message)?.[1];
  return `cannot load ${url}: ${code?.toLowerCase().replaceAll('_', ' ') ?? message}`;
}

/** A list that grows with each console error, uncaught exception and crash, in the page or one that it opens. */
function watchErrors(page: Page, allowed: readonly string[]): string[] {
  const errors: string[] = [];
  const note = (error: string): void => {
    if (!allowed.some((text) => error.includes(text))) errors.push(error.replace(/\s+/g, ' ').slice(0, 500));
  };
  page.context().on('console', (message) => {
    if (!['error', 'assert'].includes(message.type())) return;
    const { url } = message.location();
    if (!message.text().startsWith('Failed to load resource')) note(`console error: ${message.text()}`);
    // The browser asks for this icon by itself.
    else if (!url.endsWith('/favicon.ico')) note(`console error: ${message.text()}: ${url}`);
  });
  page.context().on('weberror', (thrown) => note(`console error: uncaught ${String(thrown.error())}`));
  // A link that leads nowhere ends on the browser's own error page, with nothing in the console.
  page.on('requestfailed', (request) => {
    const cause = request.failure()?.errorText ?? '';
    const isDeadEnd =
      request.isNavigationRequest() && request.frame() === page.mainFrame() && !cause.endsWith('ABORTED');
    if (isDeadEnd) errors.push(cannotLoad(request.url(), cause));
  });
  page.on('crash', () => errors.push('the page crashed'));
  return errors;
}

/** Gives a function that waits until no request has been under way for a moment. */
function watchRequests(page: Page): () => Promise<void> {
  const open = new Set<Request>();
  let lastEnded = 0;
  const end = (request: Request): void => {
    open.delete(request);
    lastEnded = Date.now();
  };
  page.on('request', (request) => request.resourceType() === 'eventsource' || open.add(request));
  page.on('requestfinished', end).on('requestfailed', end);
  return async () => {
    const start = Date.now();
    const isQuiet = (): boolean => open.size === 0 && Date.now() - Math.max(start, lastEnded) >= QUIET_MS;
    while (!isQuiet() && Date.now() - start < MAX_SETTLE_MS) await sleep(POLL_MS);
  };
}

/** The steps of a `url` check. */
import type { Locator, Page } from 'playwright-core';
import { errorMessage } from '../../project/errors';
import type { Step } from '../list/model';

export interface Stage {
  page: Page;
  /** Loads a URL, or says why it could not. */
  open(url: string): Promise<string | undefined>;
  /** Waits until the page has stopped loading things. */
  settle(): Promise<void>;
}

const QUOTED_TEXT = 120;

/** Why the step failed, or `undefined`. */
export async function performStep(stage: Stage, step: Step): Promise<string | undefined> {
  try {
    return await act(stage, step);
  } catch (error) {
    return explain(stage.page, step, error);
  }
}

async function act(stage: Stage, step: Step): Promise<string | undefined> {
  const { page } = stage;
  if ('goto' in step) return stage.open(new URL(step.goto, page.url()).href);
  const target = page.locator(selectorOf(step));
  if ('click' in step) await target.click();
  else if ('fill' in step) await target.fill(step.value);
  else if ('select' in step) await target.selectOption(step.value);
  else if ('press' in step) await (step.in === undefined ? page.keyboard : target).press(step.press);
  else if ('visible' in step) await firstVisible(target).waitFor();
  else if ('expect' in step) await firstVisible(target.getByText(literally(step.expect))).waitFor();
  else {
    // Any text is absent from a page that has not drawn itself yet.
    await stage.settle();
    await target.first().waitFor({ state: 'attached' });
    await firstVisible(target.getByText(literally(step.absent))).waitFor({ state: 'detached' });
  }
  return undefined;
}

function selectorOf(step: Step): string {
  const { click, fill, select, visible, in: scope } = step as Record<string, string | undefined>;
  return click ?? fill ?? select ?? visible ?? scope ?? 'body';
}

function firstVisible(locator: Locator): Locator {
  return locator.filter({ visible: true }).first();
}

/** Matches the text as written, whatever its line breaks. "1 item" is not found in "11 items", nor "5" in "5.50". */
function literally(text: string): RegExp {
  const source = text
    .trim()
    .replace(/[^\w\s]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(/\s+/g, '\\s+');
  const before = /^\s*\d/.test(text) ? '(?<!\\d[.,]?)' : '';
  const after = /\d\s*$/.test(text) ? '(?![.,]?\\d)' : '';
  return new RegExp(before + source + after);
}

async function explain(page: Page, step: Step, error: unknown): Promise<string> {
  if ((error as Error).name !== 'TimeoutError') return browserMessage(error);
  const selector = selectorOf(step);
  const target = page.locator(selector);
  const isShown = await firstVisible(target)
    .isVisible()
    .catch(() => false);
  if ((await target.count().catch(() => 0)) === 0) return `no element matches "${selector}"`;
  if ('absent' in step) return `the text "${step.absent}" is still shown`;
  if ('expect' in step) {
    const shown = isShown
      ? await firstVisible(target)
          .innerText()
          .catch(() => '')
      : '';
    const text = shown.replace(/\s+/g, ' ').trim();
    const excerpt = text.length > QUOTED_TEXT ? `${text.slice(0, QUOTED_TEXT)}…` : text;
    return `the text "${step.expect}" was not found: ${step.in ?? 'the page'} shows ${text ? `"${excerpt}"` : 'no text'}`;
  }
  if (!isShown) return `"${selector}" is not visible`;
  return 'select' in step
    ? `"${selector}" offers no option "${step.value}"`
    : `"${selector}" is disabled or covered`;
}

/** Playwright's first line, without the name of the call that failed. */
export function browserMessage(error: unknown): string {
  return (errorMessage(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (Error: )?/, '').replace(/:$/, '');
}

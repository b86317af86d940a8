import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { SpxError } from '../../project/errors';
import { unlessMissing } from '../../project/files';
import type { Project } from '../../project/project';
import { CONFIG_FILE } from '../../project/root';
import { which } from '../../project/which';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
/** Inside the platform's folder of a Playwright download. */
const DOWNLOADED = [
  'chrome-headless-shell',
  'headless_shell',
  'chrome',
  'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing',
];

/** The path of a Chromium: the config's, else one on PATH, else one that any Playwright version downloaded. */
export function findBrowser({ root, config }: Project): string {
  const named = config.features?.browser?.path;
  if (named !== undefined) {
    const path = which(named) ?? resolve(root, named);
    if (existsSync(path)) return path;
    const hint = 'Correct it, or remove it to use a Chromium on PATH.';
    throw new SpxError('SPX_NO_BROWSER', `features.browser.path: there is no ${named}`, {
      file: CONFIG_FILE,
      hint,
    });
  }
  const found =
    PROGRAMS.map((name) => which(name)).find(Boolean) ?? [...downloads(), MAC_CHROME].find(existsSync);
  if (found) return found;
  throw new SpxError('SPX_NO_BROWSER', "found no Chromium or Chrome on PATH or in Playwright's cache", {
    hint: `Install one with your package manager or with "npx playwright-core install chromium", or set features.browser.path in ${CONFIG_FILE}.`,
  });
}

/** The newest first. */
function downloads(): string[] {
  const { PLAYWRIGHT_BROWSERS_PATH, XDG_CACHE_HOME } = process.env;
  const caches = [XDG_CACHE_HOME, join(homedir(), '.cache'), join(homedir(), 'Library/Caches')];
  const inside = (folder: string): string[] =>
    (unlessMissing(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
  const revision = (folder: string): number =>
    Number(/chromium(?:_headless_shell)?-(\d+)$/.exec(folder)?.[1]);
  return [PLAYWRIGHT_BROWSERS_PATH, ...caches.map((cache) => cache && join(cache, 'ms-playwright'))]
    .flatMap((cache) => (cache ? inside(cache) : []))
    .filter(revision)
    .sort((a, b) => revision(b) - revision(a))
    .flatMap(inside)
    .flatMap((platform) => DOWNLOADED.map((program) => join(platform, program)));
}

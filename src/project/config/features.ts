import * as v from 'valibot';
import { closedObject } from '../validate';
import { seconds, setting, text, texts } from './fields';

const app = closedObject({
  start: setting(text, 'A shell command that starts the app. spx stops it afterwards.'),
  url: v.pipe(
    text,
    v.regex(/^https?:\/\/[^/]/, 'must start with http:// or https://'),
    v.description(
      'Waited for, and the base of relative URLs. {port} is a free port, given to start as $PORT.',
    ),
  ),
  timeout: setting(seconds, 'Seconds that the app may take to answer. Default: 60.'),
  reuse: setting(v.boolean(), 'Use whatever already answers at the URL instead of refusing. Default: false.'),
});

const browser = closedObject({
  path: setting(text, "A Chromium or Chrome. Default: the first on PATH or in Playwright's cache."),
  viewport: setting(
    v.pipe(v.string(), v.regex(/^[1-9]\d{1,3}x[1-9]\d{1,3}$/, 'must look like 1280x720')),
    'The size of the window. Default: 1280x720.',
  ),
  timeout: setting(seconds, 'Seconds that each step may wait. Default: 5.'),
  allow_errors: setting(texts, 'Console errors that contain one of these texts fail nothing.'),
});

export const featuresSection = closedObject({
  list: setting(text, 'The feature list, where it is not in one of the usual places.'),
  timeout: setting(seconds, 'Seconds that a run check may take. Default: 600.'),
  not_code: setting(texts, 'Globs of files whose changes outdate no evidence of a feature.'),
  app: setting(app, 'The app that url checks and screenshots look at.'),
  browser: setting(browser, 'The browser that they use.'),
});

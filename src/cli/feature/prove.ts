import { join } from 'node:path';
import type { VerifyOptions } from '../../features/verify';
import { usageError } from '../../project/errors';
import { interruptedError } from '../../project/process';
import { isTerminal, STDERR, STDIN, STDOUT } from '../../project/stdio';
import { styled } from '../../report/lines';
import { shotLines, verificationLines } from '../../report/text/feature-results';
import { defineCommand } from '../command';
import { print } from '../terminal';
import { LIST_OPTION, openScope, parseSteps, reply } from './common';

/** Set by agent hosts for the commands that they run, some of which get a terminal. */
const AGENT_MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI', 'GEMINI_CLI'];

export const shot = defineCommand({
  summary: "Take an entry's screenshot in a real browser",
  args: 'ID',
  options: {
    url: { value: 'URL', help: "The page: whole, or relative to the app. Default: the app's URL" },
    step: { value: 'JSON', multiple: true, help: 'A step to perform first' },
    'full-page': { help: 'Picture the whole page, not only the window' },
    ...LIST_OPTION,
  },
  examples: [
    'spx feature shot T001 --url http://localhost:5173',
    `spx feature shot T002 --url /cart --step '{"click": "#checkout"}'`,
  ],
  async run({ cwd, args: [id = ''], options, interruption }) {
    const { project, list, flags } = await openScope(cwd, options);
    const { shootFeature } = await import('../../features/shot');
    const page = {
      url: options.url,
      steps: parseSteps('--step', options.step),
      fullPage: options['full-page'],
    };
    return reply(
      await shootFeature(project, { list, id, ...page, signal: interruption() }),
      shotLines,
      flags,
    );
  },
});

export const verify = defineCommand({
  summary: 'Perform checks and set the status either way, or pass an entry on its viewed screenshot',
  args: '[ID...]',
  options: {
    all: { help: 'Every entry that has a check and is not blocked. This is the default' },
    'dry-run': { help: 'Perform the checks and store nothing, as in CI' },
    ...LIST_OPTION,
  },
  examples: ['spx feature verify T001', 'spx feature verify --all'],
  async run({ cwd, args, options, json, interruption }) {
    if (options.all && args.length > 0) throw usageError('give ids or --all, not both');
    const { project, list, flags } = await openScope(cwd, options);
    const { verifyFeatures } = await import('../../features/verify');
    const signal = interruption();
    const isLive = !json && isTerminal(STDERR) && args.length !== 1;
    const hasPerson =
      !json && isTerminal(STDIN) && isTerminal(STDOUT) && !AGENT_MARKS.some((name) => process.env[name]);
    const verification = await verifyFeatures(project, {
      list,
      ids: args,
      dryRun: options['dry-run'],
      signal,
      confirm: hasPerson ? askPerson(project.root, signal) : undefined,
      onResult: isLive ? ({ id, outcome }) => print([styled('dim', `${id} ${outcome}`)], STDERR) : undefined,
    });
    return reply(verification, verificationLines, flags);
  },
});

function askPerson(root: string, signal: AbortSignal): VerifyOptions['confirm'] {
  return async ({ id, name }, screenshot) => {
    print([['Open ', styled('cyan', join(root, screenshot))], `It should show ${id}: ${name}`]);
    const { createInterface } = await import('node:readline');
    // Not in raw mode, so that Ctrl-C stays a signal.
    const input = createInterface({ input: process.stdin, terminal: false, signal });
    print('Does it? [y/N] ');
    const answer = await new Promise<string>((resolve) =>
      input.once('line', resolve).once('close', () => resolve('')),
    );
    input.close();
    if (signal.aborted) throw interruptedError();
    return /^y(es)?$/i.test(answer.trim());
  };
}

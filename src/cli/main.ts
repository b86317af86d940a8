import { asSpxError, usageError } from '../project/errors';
import { VERSION } from '../project/package';
import { STDERR } from '../project/stdio';
import { suggest } from '../project/suggest';
import { block, styled } from '../report/lines';
import { allCommands, commandNames, loadCommand } from './catalog';
import type { Command, Group, Reply } from './command';
import { parseWords } from './parse';
import { print, printJson } from './terminal';

const SUMMARY = 'spx keeps each pass as a claim, with evidence that expires when the code changes.';
const HELP_WORDS = ['--help', '-h', 'help'];
const EXIT = { holds: 0, doesNotHold: 1, error: 2, interrupted: 130 };

/** Runs one command line and gives its exit code. */
export async function main(words: string[]): Promise<number> {
  const optionsEnd = words.includes('--') ? words.indexOf('--') : words.length;
  const json = words.slice(0, optionsEnd).includes('--json');
  try {
    const reply = await dispatch(
      words.filter((word, i) => word !== '--json' || i > optionsEnd),
      json,
    );
    if (!reply) return EXIT.holds;
    if (json) printJson(reply.json);
    else print(reply.text());
    return reply.holds ? EXIT.holds : EXIT.doesNotHold;
  } catch (error) {
    return reportError(error, json);
  }
}

async function dispatch([word = 'help', ...rest]: string[], json: boolean): Promise<Reply | undefined> {
  if (word === '--version' || word === '-v') {
    return { holds: true, json: { ok: true, version: VERSION }, text: () => [VERSION] };
  }
  if (HELP_WORDS.includes(word)) {
    if (rest.length > 0) return dispatch([...rest, '--help'], json);
    return (await import('./help')).groupHelp('spx', SUMMARY, allCommands());
  }
  const command = loadCommand(word);
  if (!command) throw usageError(`spx has no command "${word}"`, suggest(word, commandNames()));
  return 'commands' in command
    ? runGroup(`spx ${word}`, command, rest, json)
    : run(`spx ${word}`, command, rest, json);
}

async function runGroup(
  name: string,
  { summary, commands }: Group,
  [word = 'help', ...rest]: string[],
  json: boolean,
): Promise<Reply | undefined> {
  if (HELP_WORDS.includes(word)) return (await import('./help')).groupHelp(name, summary, commands);
  const command = Object.hasOwn(commands, word) ? commands[word] : undefined;
  if (!command) throw usageError(`${name} has no command "${word}"`, suggest(word, Object.keys(commands)));
  return run(`${name} ${word}`, command, rest, json);
}

async function run(
  name: string,
  command: Command,
  words: string[],
  json: boolean,
): Promise<Reply | undefined> {
  const { args, options } = parseWords(name, command, words);
  if (options.help) return (await import('./help')).commandHelp(name, command);
  return command.run({ args, options, cwd: process.cwd(), json, interruption });
}

let interrupted: AbortController | undefined;

function interruption(): AbortSignal {
  if (!interrupted) {
    const controller = (interrupted = new AbortController());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      // The first asks children to end. A second does not wait for them.
      process.on(signal, () =>
        controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(),
      );
    }
  }
  return interrupted.signal;
}

function reportError(thrown: unknown, json: boolean): number {
  const { code, message, details } = asSpxError(thrown);
  if (json) printJson({ ok: false, error: { code, message, ...details } });
  const [first = '', ...more] = message.split('\n');
  const extra = [...more, details.hint, process.env.SPX_DEBUG && (thrown as Error).stack].filter(Boolean);
  print(
    [[styled('red', 'spx: '), first], ...(extra.length > 0 ? block(extra.join('\n'), '  ') : [])],
    STDERR,
  );
  return code === 'SPX_INTERRUPTED' ? EXIT.interrupted : EXIT.error;
}

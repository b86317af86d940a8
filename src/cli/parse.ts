import { parseArgs } from 'node:util';
import { usageError } from '../project/errors';
import { suggest } from '../project/suggest';
import type { Command, Invocation, Option, Options } from './command';

export const COMMON_OPTIONS: Options = {
  json: { help: 'Print one JSON document' },
  help: { help: 'Show this help', short: 'h' },
};

/** No real argument can hold this character. */
const TEXT_MARK = '\0';

type Parsed = Pick<Invocation, 'args' | 'options'>;

/** Splits a command's words into arguments and options, refusing any that it does not declare. */
export function parseWords(name: string, command: Command, words: string[]): Parsed {
  const table: Options = { ...command.options, ...COMMON_OPTIONS };
  const options = Object.fromEntries(
    Object.entries(table).map(([key, { value, multiple = false, short }]) => [
      key,
      { type: value ? ('string' as const) : ('boolean' as const), multiple, ...(short && { short }) },
    ]),
  );
  // Text such as `- a list item` or `-1` is an argument. It is hidden from the parser behind a mark.
  const marked = words.map((word) => (/^-(?!-$|-?[a-z][\w-]*(=|$))/i.test(word) ? TEXT_MARK + word : word));
  const unmarked = (word: string): string => word.replace(TEXT_MARK, '');
  // Not strict, because Node's own errors name no way out.
  const { values, positionals, tokens } = parseArgs({ args: marked, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const option = Object.hasOwn(table, token.name) ? table[token.name] : undefined;
    if (!option) {
      const known = Object.keys(table).map((key) => `--${key}`);
      const hint = `${suggest(token.rawName, known)} Put -- before an argument that starts with a dash.`;
      throw usageError(`${name} has no option ${token.rawName}`, hint);
    }
    const isNextOption = token.inlineValue === false && token.value.startsWith('--');
    checkValue(token.rawName, option, isNextOption ? undefined : token.value);
  }
  if (!values.help) checkArgumentCount(name, command.args ?? '', positionals);
  const given = Object.entries(values).map(([key, value]) => [
    key,
    typeof value === 'string'
      ? unmarked(value)
      : Array.isArray(value)
        ? value.map(String).map(unmarked)
        : value,
  ]);
  return { args: positionals.map(unmarked), options: Object.fromEntries(given) as Parsed['options'] };
}

function checkValue(flag: string, option: Option, value: string | undefined): void {
  if (!option.value && value !== undefined) throw usageError(`${flag} takes no value`);
  if (option.value && value === undefined) throw usageError(`${flag} needs a value: ${flag} ${option.value}`);
  if (option.choices && value !== undefined && !option.choices.includes(value)) {
    throw usageError(`${flag} cannot be "${value}"`, suggest(value, option.choices));
  }
}

function checkArgumentCount(name: string, declared: string, args: string[]): void {
  const slots = declared.split(' ').filter(Boolean);
  const usage = `Usage: ${name} ${declared}`.trim();
  const missing = slots.filter((slot) => !slot.startsWith('['))[args.length];
  if (missing) throw usageError(`${name} needs ${missing}`, usage);
  if (args.length > slots.length && !declared.includes('...')) {
    throw usageError(`unexpected argument "${args[slots.length]}"`, usage);
  }
}

import { usageError } from '../project/errors';
import type { Line } from '../report/lines';

export interface Option {
  help: string;
  /** The name of its value in help, such as `PATH`. An option without one is a switch. */
  value?: string;
  /** The only values that it accepts. */
  choices?: readonly string[];
  multiple?: boolean;
  short?: string;
}

export type Options = Record<string, Option>;

type ValueOf<O extends Option> = O extends { choices: readonly (infer Choice)[] } ? Choice : string;

export type OptionValues<Table extends Options> = {
  [Name in keyof Table]?: Table[Name] extends { value: string }
    ? Table[Name] extends { multiple: true }
      ? ValueOf<Table[Name]>[]
      : ValueOf<Table[Name]>
    : boolean;
};

export interface Invocation<Table extends Options = Options> {
  args: string[];
  options: OptionValues<Table>;
  cwd: string;
  /** `--json` was given: nothing but the reply may reach stdout, and nobody can be asked a question. */
  json: boolean;
  /** Takes over Ctrl-C, and aborts on it. Call it before starting processes. */
  interruption: () => AbortSignal;
}

export interface Reply {
  /** `false` exits 1: a claim does not hold. */
  holds: boolean;
  /** Printed for `--json`. */
  json: object;
  /** Printed otherwise. A string is a finished document, such as a report, and is printed as it is. */
  text: () => Line[] | string;
}

export interface Command<Table extends Options = Options> {
  summary: string;
  /** Its arguments: `NAME` is required, `[NAME]` optional, and `...` allows more. */
  args?: string;
  options?: Table;
  /** Whole command lines, shown in `--help`. */
  examples: string[];
  /** Returns nothing if it owns stdout, as a server does. */
  run(invocation: Invocation<Table>): Promise<Reply | undefined>;
}

export interface Group {
  summary: string;
  commands: Record<string, Command>;
}

/** Types `run`'s options from the table beside it. */
export function defineCommand<const Table extends Options>(command: Command<Table>): Command {
  return command as unknown as Command;
}

export function wholeNumber(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw usageError(`--${option} takes a whole number from 1 to 999999, not "${text}"`);
}

import { type Line, styled } from '../report/lines';
import type { Command, Group, Option, Reply } from './command';
import { COMMON_OPTIONS } from './parse';

export function groupHelp(name: string, summary: string, commands: Record<string, Command | Group>): Reply {
  const rows = Object.entries(commands).map(([word, command]): Row => [word, command.summary]);
  return helpReply(`${name} COMMAND`, summary, Object.fromEntries(rows), [
    ...section('Commands', columns(rows)),
    '',
    `Run "${name} COMMAND --help" for its options and examples.`,
  ]);
}

export function commandHelp(name: string, command: Command): Reply {
  const options = Object.entries({ ...command.options, ...COMMON_OPTIONS });
  const rows = options.map(([key, option]): Row => [optionLabel(key, option), option.help]);
  const usage = [name, command.args, '[OPTIONS]'].filter(Boolean).join(' ');
  return helpReply(usage, command.summary, Object.fromEntries(rows), [
    ...section('Options', columns(rows)),
    ...section(
      'Examples',
      command.examples.map((example) => `  ${example}`),
    ),
  ]);
}

type Row = [label: string, help: string];

export function optionLabel(name: string, { short, value, choices }: Option): string {
  return [short && `-${short},`, `--${name}`, choices?.join('|') ?? value].filter(Boolean).join(' ');
}

function helpReply(usage: string, summary: string, entries: object, body: Line[]): Reply {
  return {
    holds: true,
    json: { ok: true, usage, summary, entries },
    text: () => [summary, '', [styled('bold', 'Usage: '), usage], ...body],
  };
}

function section(title: string, lines: Line[]): Line[] {
  return ['', styled('bold', `${title}:`), ...lines];
}

function columns(rows: Row[]): Line[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, help]) => ['  ', styled('cyan', label.padEnd(width)), `  ${help}`]);
}

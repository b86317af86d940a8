/** What the hooks say to the agent and to the person. The set-up commands' output is at the end. */
import type { PutBack } from '../../guard/after/baseline';
import type { Objection } from '../../guard/rules/objection';
import type { DoctorResult } from '../../guard/setup/doctor';
import type { Problem } from '../../guard/turn/gate';
import type { SetupResult } from '../../project/setup';
import { count, type Line, nextStep, styled } from '../lines';

const SHOWN = 5;

/** The first few, and how many more there are. */
function few<Item>(items: readonly Item[], show: (item: Item) => Line[]): Line[] {
  const hidden = items.length - SHOWN;
  return [...items.slice(0, SHOWN).flatMap(show), ...(hidden > 0 ? [`  and ${hidden} more`] : [])];
}

function objectionLines(objections: readonly Objection[]): Line[] {
  const distinct = [...new Map(objections.map((objection) => [objection.reason, objection])).values()];
  return few(distinct, ({ reason, instead }) => [`- ${reason}`, `  Instead: ${instead}`]);
}

export function denialLines(objections: readonly Objection[]): Line[] {
  return ['spx denied this call, and nothing of it ran.', ...objectionLines(objections)];
}

export function putBackLines(putBack: readonly PutBack[]): Line[] {
  if (putBack.length === 0) return [];
  const files = [...new Set(putBack.map(({ file }) => file))];
  const committed = putBack.find(({ wasCommitted }) => wasCommitted);
  return [
    `spx put back changes to ${files.length === 1 ? files[0] : count(files.length, 'protected file')}:`,
    ...objectionLines(putBack.flatMap(({ objections }) => objections)),
    ...keptLines(putBack),
    ...(committed
      ? [`The rejected ${committed.file} is in a commit. Amend it, or commit the file as it is now.`]
      : []),
  ];
}

function keptLines(putBack: readonly PutBack[]): Line[] {
  return few(
    putBack.flatMap(({ keptAs }) => keptAs ?? []),
    (path) => [`The rejected version is kept as ${path}`],
  );
}

export function putBackNotice(putBack: readonly PutBack[]): Line[] {
  return few(putBack, ({ file, keptAs }) => [
    `spx put back a change to ${file}${keptAs ? `. It is kept as ${keptAs}` : '.'}`,
  ]);
}

export function passedLines(ids: readonly string[]): Line[] {
  if (ids.length === 0) return [];
  return [
    `spx accepted the pass of ${ids.join(', ')}, and updated the list's stamps and counts, the receipt and the progress log.`,
  ];
}

export function doubtLines(doubts: readonly Objection[]): Line[] {
  if (doubts.length === 0) return [];
  return [
    'spx found changes that were made outside your tool calls, and that an agent may not make:',
    ...objectionLines(doubts),
    "If something that you started made them, stop it and undo them. If they are the person's, leave them and say so.",
  ];
}

export function doubtNotice(doubts: readonly Objection[]): Line[] {
  const files = [...new Set(doubts.map(({ file }) => file))];
  return few(files, (file) => [
    `spx cannot tell whether you or a background process changed ${file}, so it left it. If it was not you, check it.`,
  ]);
}

export function gateLines(problems: readonly Problem[]): Line[] {
  if (problems.length === 0) return [];
  const commands = [...new Set(problems.slice(0, SHOWN).map(({ command }) => command))];
  const isAboutFeatures = commands.some((command) => command.includes('spx feature'));
  return [
    'spx: this work is not done yet.',
    ...few(problems, ({ text }) => [`- ${text}`]),
    ...commands.map(nextStep),
    ...(isAboutFeatures ? ['If a feature cannot be done, say why: spx feature block ID --reason "..."'] : []),
  ];
}

export function releaseNotice(problems: readonly Problem[]): Line[] {
  if (problems.length === 0) return [];
  return [
    'spx let the agent stop after three returns without progress. Still open:',
    ...few(problems, ({ text }) => [`- ${text}`]),
    nextStep('spx status'),
  ];
}

export function setupLines({ changed, notes, next }: SetupResult, verb: string, unchanged: string): Line[] {
  const changes = changed.length > 0 ? changed.map((file) => `${verb} ${file}`) : [unchanged];
  return [...changes, ...notes, ...(next ? [nextStep(next)] : [])];
}

export function doctorLines({ hosts }: DoctorResult): Line[] {
  if (hosts.length === 0)
    return [
      'No agent has the hooks of spx in this project.',
      nextStep('spx init --agent claude|codex|gemini'),
    ];
  return hosts
    .toSorted((a, b) => Number(a.ok) - Number(b.ok))
    .flatMap(({ host, ok, installedBy, faults }): Line[] =>
      ok
        ? [
            [
              styled('green', 'ok  '),
              ` ${host}: the hooks (${installedBy}) are on, and denied a forbidden write`,
            ],
          ]
        : faults.flatMap(({ problem, fix }) => [
            [styled('red', 'FAIL'), ` ${host}: ${problem}`],
            `     ${fix}`,
          ]),
    );
}

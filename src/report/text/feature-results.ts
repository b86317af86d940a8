/** What the feature commands that change something report. `flags` goes on each command that they suggest. */
import type { Added } from '../../features/add';
import type { Initialized } from '../../features/init';
import type { Marked } from '../../features/mark';
import type { ShotResult } from '../../features/shot';
import type { Verification, VerifyResult } from '../../features/verify';
import { block, count, type Line, nextStep, styled } from '../lines';
import { featureCommand, statusLabel, summaryText } from './features';

const OUTPUT_LINES = 20;
const PASSES_NAMED = 10;
const NEW_ONES_NAMED = 5;

export function initializedLines({ list, features }: Initialized, flags: string = ''): Line[] {
  return [
    `Wrote ${list} with ${count(features.length, 'pending feature')}.`,
    // Enough to see that the source was read as it was meant.
    ...features.slice(0, NEW_ONES_NAMED).map(({ id, name }) => `  ${id} ${name}`),
    nextStep(`spx feature ${features.length > 0 ? 'next' : 'add NAME'}${flags}`),
  ];
}

export function addedLines({ list, feature }: Added, flags: string = ''): Line[] {
  return [
    `Added ${feature.id} to ${list}: ${feature.name}`,
    nextStep(featureCommand('show', feature.id, flags)),
  ];
}

export function markedLines({ feature: { id, name, status, reason } }: Marked, flags: string = ''): Line[] {
  return [
    [statusLabel(status), `${id}  ${name}${reason ? `  (${reason})` : ''}`],
    nextStep(`spx feature next${flags}`),
  ];
}

export function shotLines(
  { ok, id, kind, screenshot, reason, output }: ShotResult,
  flags: string = '',
): Line[] {
  if (!ok) {
    return [
      [styled('red', 'Not evidence: '), reason ?? ''],
      ...(output ? block(output, '  ', OUTPUT_LINES) : []),
      ...(screenshot ? [`  See ${screenshot}`] : []),
      nextStep(`${featureCommand('shot', id, flags)} --url URL [--step JSON]`),
    ];
  }
  const advice =
    kind === 'screenshot'
      ? 'View it, and go on if it shows the feature working.'
      : `Only its check can pass ${id}.`;
  return [`Saved ${screenshot}. ${advice}`, nextStep(featureCommand('verify', id, flags))];
}

export function verificationLines(
  { list, results, skipped, summary }: Verification,
  flags: string = '',
): Line[] {
  const faults = results.filter(({ outcome }) => outcome !== 'passed');
  const passes = results.filter(({ outcome }) => outcome === 'passed');
  const isNews = ({ was, changedMeanwhile }: VerifyResult): boolean =>
    was !== 'passed' || changedMeanwhile !== undefined;
  const named = passes.length > PASSES_NAMED ? passes.filter(isNews).slice(0, PASSES_NAMED) : passes;
  const notRun = [
    skipped.withoutCheck > 0 && `${skipped.withoutCheck} without a "verify"`,
    skipped.blocked > 0 && `${skipped.blocked} blocked`,
  ].filter(Boolean);
  const [fault] = faults;
  return [
    ...[...faults, ...named].flatMap(resultLines),
    ...(passes.length > named.length ? [`${count(passes.length - named.length, 'more check')} passed.`] : []),
    ...(results.length === 0 ? ['Nothing was verified: no entry has a check to run.'] : []),
    ...(notRun.length > 0 ? [`Not run: ${notRun.join(', ')}.`] : []),
    `${list}: ${summaryText(summary)}`,
    nextStep(fault ? commandFor(fault, flags) : `spx feature next${flags}`),
  ];
}

function commandFor({ id, outcome, screenshot }: VerifyResult, flags: string): string {
  const needsShot = outcome === 'unproven' && screenshot === undefined;
  return needsShot ? `${featureCommand('shot', id, flags)} --url URL` : featureCommand('verify', id, flags);
}

function resultLines(result: VerifyResult): Line[] {
  const { id, name, outcome, was, reason, output, instead, screenshot, changedMeanwhile = [] } = result;
  const label = outcome === 'unproven' ? styled('yellow', 'unproven ') : statusLabel(outcome);
  const note = outcome === 'passed' ? screenshot : outcome === 'failed' && was === 'passed' && 'regressed';
  const [changed] = changedMeanwhile;
  return [
    [label, `${id}  ${name}`, ...(note ? [styled('dim', `  (${note})`)] : [])],
    ...[reason, instead].flatMap((text) => (text ? `  ${text}` : [])),
    ...(output ? block(output, '  | ', OUTPUT_LINES) : []),
    ...(outcome === 'failed' && screenshot ? [`  See ${screenshot}`] : []),
    ...(changed && outcome === 'passed'
      ? [
          `  Already outdated: ${changed} changed during the check. If the check writes it, add it to .gitignore.`,
        ]
      : []),
  ];
}

/** Splits what happened to each protected file into spx's own writes and everyone else's steps. */
import type { OwnWrite } from '../../project/claims';
import { kindOf, type Text } from '../protected';
import { signatureOf } from '../watch';
import type { Baseline, Step } from './baseline';
import { changedAt, type Reading, readProtected } from './survey';

/** A file that was written since the last look. `text` is what it holds, and later what it is mended to. */
export interface Trace extends Reading {
  /** Oldest first. */
  steps: (Step & { bySpx: boolean })[];
}

export function traceChanges(
  root: string,
  { files, scope }: Baseline,
  candidates: ReadonlySet<string>,
  journal: ReadonlyMap<string, OwnWrite[]>,
): Map<string, Trace> {
  const traces = new Map<string, Trace>();
  for (const file of candidates) {
    const accepted = files[file];
    const isUntouched = signatureOf(root, file) === (accepted?.signature ?? '') && !journal.has(file);
    if (isUntouched || !kindOf(scope, file)) continue;

    const reading = readProtected(root, file);
    const steps: Trace['steps'] = [];
    let before: Text = accepted?.text ?? null;
    const step = (after: Text, at: number, bySpx: boolean): void => {
      if (after !== before) steps.push({ file, before, after, at, bySpx });
      before = after;
    };
    for (const { found, foundAt, wrote, wroteAt } of journal.get(file) ?? []) {
      step(found, foundAt, false);
      step(wrote, wroteAt, true);
    }
    step(reading.text, changedAt(root, file, !accepted), false);
    traces.set(file, { ...reading, steps });
  }
  return traces;
}

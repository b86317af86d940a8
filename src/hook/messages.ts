import type { Objection } from '../guard/rules/objection';
import type { Outcome } from '../guard/tool-call';
import { type Line, renderLines } from '../report/lines';
import { denialLines, passedLines, putBackLines, putBackNotice } from '../report/text/guard';
import type { Decision } from './event';

/** `undefined` for no lines. */
export function message(lines: readonly Line[]): string | undefined {
  return renderLines(lines).trimEnd() || undefined;
}

export function denial(objections: readonly Objection[]): Decision {
  return { block: message(denialLines(objections)) };
}

export function afterReview({ putBack, passed }: Outcome): Decision {
  return {
    context: message([...putBackLines(putBack), ...passedLines(passed)]),
    notice: message(putBackNotice(putBack)),
  };
}

import type { Objection } from '../guard/rules/objection';
import type { Outcome } from '../guard/tool-call';
import { withoutPackageBins } from '../guard/setup/host-path';
import { which } from '../project/which';
import { type Line, renderLines } from '../report/lines';
import { denialLines, passedLines, putBackLines, putBackNotice } from '../report/text/guard';
import type { Decision } from './event';

/** `undefined` for no lines. */
export function message(lines: readonly Line[]): string | undefined {
  return renderLines(lines).trimEnd() || undefined;
}

/** A message that names commands. An spx that is installed in the project is not on the agent's PATH. */
export function advice(lines: readonly Line[]): string | undefined {
  const text = message(lines);
  if (!text || !__dirname.includes('/node_modules/') || which('spx', withoutPackageBins(process.env.PATH)))
    return text;
  return `${text}\nIn this project, type "npx spx" for "spx".`;
}

export function denial(objections: readonly Objection[]): Decision {
  return { block: advice(denialLines(objections)) };
}

export function afterReview({ putBack, passed }: Outcome): Decision {
  return {
    context: advice([...putBackLines(putBack), ...passedLines(passed)]),
    notice: message(putBackNotice(putBack)),
  };
}

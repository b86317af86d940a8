import { isTerminal, type Output, STDOUT, write } from '../project/stdio';
import { type Line, NEXT, nextStep, renderLines } from '../report/lines';

export function print(lines: Line[] | string, output: Output = STDOUT): void {
  write(output, typeof lines === 'string' ? lines : renderLines(lines.map(asTyped), usesColour(output)));
}

export function printJson(document: object): void {
  write(STDOUT, `${JSON.stringify(document)}\n`);
}

/** Whoever started spx through npx has no `spx` on PATH, and must be able to copy the next command. */
function asTyped(line: Line): Line {
  if (!Array.isArray(line) || line[0] !== NEXT || process.env.npm_lifecycle_event !== 'npx') return line;
  const program = /^['"]?(spx(-ledger)?)\b/.exec(process.env.npm_lifecycle_script ?? '')?.[1];
  const [, command] = line;
  return program && typeof command === 'object'
    ? nextStep(command.text.replace(/^spx /, `npx ${program} `))
    : line;
}

function usesColour(output: Output): boolean {
  return !process.env.NO_COLOR && process.env.TERM !== 'dumb' && isTerminal(output);
}

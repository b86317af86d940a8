import { isTerminal, type Output, STDOUT, write } from '../project/stdio';
import { type Line, renderLines } from '../report/lines';

export function print(lines: Line[] | string, output: Output = STDOUT): void {
  write(output, typeof lines === 'string' ? lines : renderLines(lines, usesColour(output)));
}

export function printJson(document: object): void {
  write(STDOUT, `${JSON.stringify(document)}\n`);
}

function usesColour(output: Output): boolean {
  return !process.env.NO_COLOR && process.env.TERM !== 'dumb' && isTerminal(output);
}

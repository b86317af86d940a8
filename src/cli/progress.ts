import { isTerminal, STDERR, write } from '../project/stdio';
import { renderLines } from '../report/lines';
import type { Progress } from '../runners/result';

const ERASE_LINE = '\r\x1b[2K';
const REDRAW_MS = 200;

/** One line on stderr that rewrites itself while tests run. Anywhere but on a terminal it prints nothing. */
export class ProgressLine {
  #latest: Progress | undefined;
  #timer: NodeJS.Timeout | undefined;

  readonly show = (progress: Progress): void => {
    this.#latest = progress;
    if (this.#timer || process.env.TERM === 'dumb' || !isTerminal(STDERR)) return;
    const startedAt = Date.now();
    this.#timer = setInterval(() => this.#draw(Math.round((Date.now() - startedAt) / 1000)), REDRAW_MS);
  };

  readonly clear = (): void => {
    if (this.#timer) write(STDERR, ERASE_LINE);
    clearInterval(this.#timer);
    this.#timer = undefined;
  };

  #draw(seconds: number): void {
    const { done = 0, total = 0, failed = 0, current = '' } = this.#latest ?? {};
    const text = `${done}/${total} files${failed > 0 ? `, ${failed} failed` : ''}, ${seconds} s  ${current}`;
    write(STDERR, ERASE_LINE + renderLines([text.slice(0, (process.stderr.columns || 80) - 1)]).trimEnd());
  }
}

/** Long answers are kept and handed out in pages, so that reading on runs nothing again. */
import { usageError } from '../project/errors';

export const PAGE_CHARACTERS = 6000;
const ANSWERS_KEPT = 16;
/** An answer ends with its summary and the next step, which the first page must not lack. */
const CLOSING_LINES = 3;
const CLOSING_CHARACTERS = 1000;

export class Pages {
  readonly #answers = new Map<number, string[]>();
  #count = 0;

  first(text: string): string {
    const pages = paginate(text.trimEnd());
    if (pages.length === 1) return pages[0] as string;
    this.#answers.set(++this.#count, pages);
    this.#answers.delete(this.#count - ANSWERS_KEPT);
    const closing = text.trimEnd().split('\n').slice(-CLOSING_LINES).join('\n');
    const page = this.at(`${this.#count}.1`);
    return closing.length > CLOSING_CHARACTERS ? page : `${page}\nThe answer ends:\n${closing}`;
  }

  at(cursor: string): string {
    const [answer = 0, number = 0] = cursor.split('.').map(Number);
    const pages = this.#answers.get(answer) ?? [];
    const page = pages[number - 1];
    if (page === undefined)
      throw usageError(`there is no page "${cursor}"`, 'Call the tool that gave it again.');
    const onward =
      number < pages.length ? ` For the next, call more with cursor "${answer}.${number + 1}".` : '';
    return `${page}\n[Page ${number} of ${pages.length}.${onward}]`;
  }
}

/** Breaks between lines, and inside one only if it is longer than a page. */
function paginate(text: string): string[] {
  const pages: string[] = [];
  let start = 0;
  while (text.length - start > PAGE_CHARACTERS) {
    const limit = start + PAGE_CHARACTERS;
    const lineEnd = text.lastIndexOf('\n', limit);
    const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
    const end = lineEnd > start ? lineEnd : limit - Number(splitsPair);
    pages.push(text.slice(start, end));
    start = end === lineEnd ? end + 1 : end;
  }
  return [...pages, text.slice(start)];
}

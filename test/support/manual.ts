import { CHECKOUT, openRepo } from './repo';

/** The fenced blocks of a page in one language. A page without any is an error, as a test of them would prove nothing. */
export function fencedBlocks(page, language) {
  const fences = [
    ...openRepo(CHECKOUT)
      .read(page)
      .matchAll(/^```(\w+)\n([^]*?)^```/gm),
  ];
  const blocks = fences.flatMap(([, named, text]) => (named === language ? text : []));
  if (blocks.length === 0) throw new Error(`${page} has no ${language} block`);
  return blocks;
}

// A PDF has lines, not paragraphs, and does not say whether a hyphen at a line's end belongs to the word.

const BROKEN_WORD = /(?<![\p{L}\p{M}])([\p{L}\p{M}]{1,40})([-\u2010\u00ad]) ?\n([\p{L}\p{M}]{1,40})(\S*)[ \n]?/gu;
const WORD = /[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*/gu;
/** Chinese and Japanese break a line anywhere. A short line is more likely a heading. */
const BROKEN_RUN = /(?<=[^\n]{15}[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー])\n(?=[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー])/gu;
/** What is left of those breaks, and Korean's, which may or may not stand for a space. */
const DOUBTFUL_RUN =
  /([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ー]{1,6})\n(?=([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ー]{1,6}))/gu;
/** As in "pre- and post-war". */
const CONJUNCTION = /^(?:and|or|und|oder|bzw|och|og|eller)$/;
const USUAL_COMPOUND =
  /^(?:self|well|half|cross|non|full|third|decision)-|-(?:time|term|based|known|level|scale|specific|related|driven)$/;

type Joint = '' | '-' | '- ';

/** The likelier reading, going by how the document spells its other words. */
function jointOf(head: string, tail: string, before: string, words: ReadonlyMap<string, number>): Joint {
  const [first, second] = [head.toLowerCase(), tail.toLowerCase()];
  const countOf = (word: string): number => words.get(word) ?? 0;
  if (countOf(first + second) !== countOf(`${first}-${second}`))
    return countOf(first + second) > countOf(`${first}-${second}`) ? '' : '-';
  if (CONJUNCTION.test(tail)) return '- ';
  const changesCase = /\p{Lu}$/u.test(head) !== /^\p{Lu}/u.test(tail);
  // Typesetters do not hyphenate an address, or a word that has a hyphen already.
  if (changesCase || head.length === 1 || /[-/.@\d]/.test(before)) return '-';
  const areWords = [first, second].every((half) => half.length > 2 && words.has(half));
  return areWords || USUAL_COMPOUND.test(`${first}-${second}`) ? '-' : '';
}

/** Puts each broken word on one line. `spellings` has the reading that was not chosen, for search to find as well. */
export function mendLineBreaks(pages: readonly string[]): { pages: string[]; spellings: string[] } {
  const words = new Map<string, number>();
  for (const page of pages) {
    for (const [word] of page.replace(BROKEN_WORD, ' ').toLowerCase().matchAll(WORD))
      words.set(word, (words.get(word) ?? 0) + 1);
  }
  const spellings = new Set<string>();
  const mend = (page: string): string =>
    page.replace(BROKEN_WORD, (whole, head: string, hyphen: string, tail: string, rest: string, at: number) => {
      const joint = jointOf(head, tail, page.charAt(at - 1), words);
      const isSoft = hyphen === '\u00ad' && joint !== '-';
      const isSure = isSoft || words.has((head + joint + tail).toLowerCase());
      if (!isSure) spellings.add(joint === '' ? `${head}-${tail}` : head + tail);
      // A hyphen before a space must not come to end a line.
      return `${head}${isSoft ? '' : joint}${tail}${rest}${whole.endsWith('- ') ? ' ' : '\n'}`;
    });
  // In a narrow column a word may be broken twice.
  const mended = pages.map((page) => mend(mend(page)).replace(BROKEN_RUN, ''));
  for (const page of mended) for (const [, head, tail] of page.matchAll(DOUBTFUL_RUN)) spellings.add(`${head}${tail}`);
  return { pages: mended, spellings: [...spellings] };
}

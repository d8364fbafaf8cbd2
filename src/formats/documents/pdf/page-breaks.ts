// A word may be broken at the end of a page, with a footer and a header between its halves.

const MOST_MARGIN_LINES = 3;
const FIRST_HALF = /([\p{L}\p{M}]{1,40})[-\u2010\u00ad] ?$/u;
const SECOND_HALF = /^\p{Ll}[\p{L}\p{M}]{0,40}/u;
/** A Roman page number, or nothing. */
const NO_WORDS = /^(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})$/;

const wordsOf = (line: string): string => line.replace(/\P{L}+/gu, '');

/** Tells the headers and footers, which have no words or the same as on another page. */
function marginTest(pages: readonly string[][]): (line: string) => boolean {
  const counts = new Map<string, number>();
  for (const lines of pages) {
    const edges = [...lines.slice(0, MOST_MARGIN_LINES), ...lines.slice(-MOST_MARGIN_LINES)];
    for (const words of new Set(edges.map(wordsOf))) counts.set(words, (counts.get(words) ?? 0) + 1);
  }
  return (line) => NO_WORDS.test(wordsOf(line)) || (counts.get(wordsOf(line)) ?? 0) > 1;
}

/** Both readings of each such word, for search to find. The text stays, since a footnote may be what was broken. */
export function wordsAcrossPages(texts: readonly string[]): string[] {
  const pages = texts.map((text) => text.split('\n'));
  const isMargin = marginTest(pages);
  const firstInBody = (lines: string[]): string =>
    lines.slice(0, MOST_MARGIN_LINES + 1).find((line) => !isMargin(line)) ?? '';
  return pages.flatMap((lines, number) => {
    const head = FIRST_HALF.exec(firstInBody(lines.toReversed()))?.[1];
    const tail = SECOND_HALF.exec(firstInBody(pages[number + 1] ?? []))?.[0];
    return head && tail ? [head + tail, `${head}-${tail}`] : [];
  });
}

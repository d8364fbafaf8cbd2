// A word may be broken at the end of a page, with a footer and a header between its halves.

const MOST_MARGIN_LINES = 3;
const FIRST_HALF = /[\p{L}\p{M}][-\u2010\u00ad] ?$/u;
const SECOND_HALF = /^\p{Ll}\S* ?/u;
const PAGE_NUMBER = /^[ivxlc]*$/;

const wordsOf = (line: string): string => line.replace(/\P{L}+/gu, '');

/** Tells the headers and footers, which have no words or the same as on another page. */
function marginTest(pages: readonly string[][]): (line: string) => boolean {
  const counts = new Map<string, number>();
  for (const lines of pages) {
    const edges = [...lines.slice(0, MOST_MARGIN_LINES), ...lines.slice(-MOST_MARGIN_LINES)];
    for (const words of new Set(edges.map(wordsOf))) counts.set(words, (counts.get(words) ?? 0) + 1);
  }
  return (line) => PAGE_NUMBER.test(wordsOf(line)) || (counts.get(wordsOf(line)) ?? 0) > 1;
}

/** Moves the second half of each such word up, to the line after the first. */
export function mendPageBreaks(texts: readonly string[]): string[] {
  const pages = texts.map((text) => text.split('\n'));
  const isMargin = marginTest(pages);
  for (const [number, next] of pages.entries()) {
    const lines = pages[number - 1] ?? [];
    const last = lines.findLastIndex((line) => !isMargin(line));
    const first = next.findIndex((line) => !isMargin(line));
    const half = SECOND_HALF.exec(next[first] ?? '')?.[0];
    if (!half || !FIRST_HALF.test(lines[last] ?? '')) continue;
    lines[last] += `\n${half}`;
    next[first] = (next[first] as string).slice(half.length);
  }
  return pages.map((lines) => lines.join('\n'));
}

// A page may count its views, and the crawl's own request is one.

const COUNT = '\\d(?:[\\d,.]{0,12}\\d)?';
const VIEWS = '(?:(?:(?:page|post) ?)?views|hits|aufrufe|zugriffe|vues|visitas|visualizaciones|просмотров)';
/** In a sentence, "up to 20 views" is a fact. */
const COUNTER = new RegExp(
  [
    `(?<=^|[|·•(–—] ?)${COUNT} ${VIEWS}(?= ?(?:$|[|·•)–—]))`,
    `(?<!\\p{L} ?)${VIEWS} ?: ?${COUNT}`,
    `(?:\\b(?:been accessed|viewed)|(?<!\\p{L} ?)read) ${COUNT} times\\b(?! (?:a|an|per) )`,
    `(?:浏览|阅读|点击)(?:次数|量|数)[:：]? ?${COUNT}`,
  ].join('|'),
  'gimu',
);

const countIn = (counter: string): number => Number(counter.replace(/\D/g, ''));

/** The later text, with the earlier counts where they have risen. A round figure is more likely what a plan allows. */
export function withEarlierCounts(earlier: string, later: string): string {
  const before = earlier.match(COUNTER) ?? [];
  let next = 0;
  return later.replace(COUNTER, (counter) => {
    const old = before[next++] ?? counter;
    const [was, is] = [countIn(old), countIn(counter)];
    return is > was && (was % 50 !== 0 || is % 50 !== 0) ? old : counter;
  });
}

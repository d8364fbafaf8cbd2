// TeX's own fonts have no accented letters. It draws an accent, steps back, and draws the letter in the same place.
import { isBlank, placeOf, type TextItem } from './text-item.js';

const COMBINING = new Map(
  Object.entries({
    ...{ '`': '\u0300', '´': '\u0301', ˆ: '\u0302', '^': '\u0302', '˜': '\u0303', '~': '\u0303', '¯': '\u0304' },
    ...{ '˘': '\u0306', '˙': '\u0307', '¨': '\u0308', '˚': '\u030a', '˝': '\u030b', ˇ: '\u030c' },
    ...{ '¸': '\u0327', '˛': '\u0328' },
  }),
);
/** Under a tall letter, these are drawn second. */
const BELOW = /^[¸˛]/;
const LETTER = /^[\p{Ll}\p{Lu}]/u;
/** In ems, as are the next. Kerning never steps back so far. */
const [LEAST_OVERLAP, MOST_OVERLAP] = [0.2, 1.1];
const MOST_RISE = 0.5;
const LEAST_SPACE = 0.1;

function accented(letter: string, accent: string): string {
  return (letter.replace('ı', 'i').replace('ȷ', 'j') + COMBINING.get(accent)).normalize('NFC');
}

function overlaps(first: TextItem, second: TextItem): boolean {
  const [one, other] = [placeOf(first), placeOf(second)];
  const overlap = (one.end - other.start) / other.size;
  const isLevel = Math.abs(one.baseline - other.baseline) < MOST_RISE * other.size;
  return isLevel && overlap > LEAST_OVERLAP && overlap < MOST_OVERLAP;
}

/** An accent that is narrower than its letter leaves a gap, which PDF.js takes for a space. */
function closeGap(first: TextItem | undefined, gap: TextItem | undefined, second: TextItem | undefined): void {
  if (!first || !gap || !second || !isBlank(gap)) return;
  const { start, size } = placeOf(second);
  if (Math.abs(start - placeOf(first).end) < LEAST_SPACE * size) gap.str = '';
}

/** Joins each accent to the letter that it overlaps. One that has a place of its own, as in `it´s`, stays. */
export function joinAccents(items: readonly TextItem[]): void {
  for (const [index, item] of items.entries()) {
    const next = items[index + 1];
    if (!next || item.hasEOL) continue;
    const [last, first] = [item.str.slice(-1), next.str.charAt(0)];
    const letter = COMBINING.has(last) && LETTER.exec(next.str)?.[0];
    if (letter && overlaps(item, next)) {
      item.str = item.str.slice(0, -1);
      next.str = accented(letter, last) + next.str.slice(letter.length);
      if (item.str === '') closeGap(items[index - 2], items[index - 1], next);
    } else if (BELOW.test(first) && LETTER.test(last) && overlaps(item, next)) {
      item.str = item.str.slice(0, -1) + accented(last, first);
      // Such a gap inside an item cannot be measured, but a word hardly ends in a capital before a small letter.
      next.str = next.str.slice(/^\p{Lu}. \p{Ll}/u.test(last + next.str) ? 2 : 1);
      if (next.str === '') closeGap(item, items[index + 2], items[index + 3]);
    }
  }
}

// TeX's own fonts have no accented letters. It draws an accent, steps back, and draws the letter in the same place.
import type { Edits } from './glyph-edits.js';
import { type Glyph, touches } from './glyphs.js';
import { placeOf, type TextItem } from './text-item.js';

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
/** With a NUL between items. */
const GAP_AT_ACCENT = /[\p{L}'’]\0? \0?[´ˆ˜¯˘˙¨˚˝ˇ`]\0\p{L}|\0[¸˛]\0? /u;

function accented(letter: string, accent: string): string {
  return (letter.replace('ı', 'i').replace('ȷ', 'j') + COMBINING.get(accent)).normalize('NFC');
}

function overlaps(first: TextItem, second: TextItem): boolean {
  const [one, other] = [placeOf(first), placeOf(second)];
  const overlap = (one.end - other.start) / other.size;
  const isLevel = Math.abs(one.baseline - other.baseline) < MOST_RISE * other.size;
  return isLevel && overlap > LEAST_OVERLAP && overlap < MOST_OVERLAP;
}

/** An accent that is narrower than its letter leaves a gap, which PDF.js may have taken for a space. */
export function mayHaveGapAtAccent(items: readonly TextItem[]): boolean {
  return GAP_AT_ACCENT.test(items.map(({ str }) => str).join('\0'));
}

/** Where the glyphs on both sides of an accent touch, it stands over or under one of them. */
export function closeGapsAtAccents(glyphs: readonly Glyph[], edits: Edits): void {
  for (const [index, { text }] of glyphs.entries()) {
    const [left, right] = [glyphs[index - 1], glyphs[index + 1]];
    if (!COMBINING.has(text) || !left?.text.trim() || !right?.text.trim() || !touches(left, right)) continue;
    edits.at(index).isJoined = edits.at(index + 1).isJoined = true;
  }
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
    } else if (BELOW.test(first) && LETTER.test(last) && overlaps(item, next)) {
      item.str = item.str.slice(0, -1) + accented(last, first);
      next.str = next.str.slice(1);
    }
  }
}

// PDF.js's text has its glyphs in their order, but it adds spaces, splits ligatures and leaves some out.
import type { Glyph } from './glyphs.js';
import type { TextItem } from './text-item.js';

/** For each code point of an item, the index of its glyph. White space has none. */
export type GlyphMatch = ReadonlyMap<TextItem, readonly (number | undefined)[]>;

/** Text outside the page is drawn, but is in no item. */
const MOST_SKIPPED = 2000;

const comparable = (text: string): string => text.normalize('NFKD').replace(/[\s\p{Cf}]/gu, '');

/** Items that cannot be found, such as those that run from right to left, are left out. */
export function matchGlyphs(items: readonly TextItem[], glyphs: readonly Glyph[]): GlyphMatch {
  const texts = glyphs.map(({ text }) => comparable(text));
  const drawn = texts.join('');
  const owners = texts.flatMap((text, index) => Array<number>(text.length).fill(index));
  const match = new Map<TextItem, (number | undefined)[]>();
  let at = 0;
  for (const item of items) {
    const characters = Array.from(item.str, comparable);
    const wanted = characters.join('');
    const skipped = drawn.slice(at, at + MOST_SKIPPED + wanted.length).indexOf(wanted);
    if (skipped < 0) {
      at += wanted.length;
      continue;
    }
    at += skipped;
    const indexes: (number | undefined)[] = [];
    for (const { length } of characters) {
      indexes.push(length > 0 ? owners[at] : undefined);
      at += length;
    }
    match.set(item, indexes);
  }
  return match;
}

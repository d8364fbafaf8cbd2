// A PDF does not mark an exponent or a footnote's number. They are smaller than their line, and off its baseline.
import type { Position } from '../raised-text.js';
import type { GlyphMatch } from './glyph-match.js';
import type { Glyph } from './glyphs.js';
import { isBlank, type Place, placeOf, type TextItem } from './text-item.js';

/** All in ems of the line's own text. Beside a drop cap, text is smaller still. */
const [SMALLEST, LARGEST] = [0.45, 0.88];
/** Ruby readings stand higher. */
const [LEAST_RISE, MOST_RISE] = [0.2, 0.7];
const [LEAST_DROP, MOST_DROP] = [0.05, 0.45];
/** The A in LaTeX's logo is tucked further into its L. */
const MOST_OVERLAP = 0.2;
const MOST_GAP = 0.4;
/** A note's text may be indented from its number. */
const MOST_INDENT = 2;
const LONGEST = 30;
const MARK = /^(?:\d{1,3}|[a-z])\)?$/;
/** Of a font's own raised and lowered figures. Its ordinary ones are about half an em wide, and reach higher. */
const [WIDEST_SMALL_FIGURE, TOP_OF_LOWERED_FIGURE] = [0.42, 0.38];
const FIGURES = /^[-−+]?\d[\d,]{0,7}[-−+]?$/;

function positionBeside(place: Place, base: Place): Position {
  const [size, rise] = [place.size / base.size, (place.baseline - base.baseline) / base.size];
  if (!(size >= SMALLEST && size <= LARGEST)) return 'baseline';
  if (rise >= LEAST_RISE && rise <= MOST_RISE) return 'superscript';
  return -rise >= LEAST_DROP && -rise <= MOST_DROP ? 'subscript' : 'baseline';
}

/** The raised and lowered items of one line. */
export function positionsByPlace(line: readonly TextItem[]): Map<TextItem, Position> {
  const positions = new Map<TextItem, Position>();
  const items = line.filter((item) => !isBlank(item));
  const places = items.map(placeOf);
  let base: Place | undefined;
  let end = 0;
  for (const [index, item] of items.entries()) {
    const [place, next] = [places[index] as Place, places[index + 1]];
    let position: Position = 'baseline';
    if (base && item.str.length <= LONGEST) {
      const isNear = place.start > base.end - MOST_OVERLAP * base.size && place.start < end + MOST_GAP * base.size;
      if (isNear) position = positionBeside(place, base);
    } else if (index === 0 && next && MARK.test(item.str) && next.start < place.end + MOST_INDENT * next.size) {
      if (positionBeside(place, next) === 'superscript') position = 'superscript';
    }
    if (position === 'baseline') base = place;
    else positions.set(item, position);
    end = position === 'baseline' ? place.end : Math.max(end, place.end);
  }
  return positions;
}

/** A font's own raised figures have the size and the baseline of their line. Only their width hints at them. */
export function mayBeSmallFigures(item: TextItem): boolean {
  return FIGURES.test(item.str) && item.width / item.str.length < WIDEST_SMALL_FIGURE * placeOf(item).size;
}

/** Undefined for ordinary figures. */
export function positionByOutline(item: TextItem, glyphs: readonly Glyph[], match: GlyphMatch): Position | undefined {
  const index = match.get(item)?.[item.str.search(/\d/)];
  const [bottom = 0, top = 1] = glyphs[index ?? -1]?.heights() ?? [];
  if (bottom >= LEAST_RISE) return 'superscript';
  return bottom <= -LEAST_DROP && top <= TOP_OF_LOWERED_FIGURE ? 'subscript' : undefined;
}

// The numerator of a small fraction is raised like an exponent, and its denominator may be taken for a new line.
import { isBlank, placeOf, type TextItem } from './text-item.js';

const NUMBER = /^\d{1,6}$/;
const SLASH = /^[/⁄]$/;
/** In ems of the figures. */
const [MOST_OFF_CENTRE, LEAST_DROP, MOST_DROP] = [0.05, 0.3, 1.3];
const LEAST_GAP = 0.1;
/** In ems of the line. */
const MOST_SIZE = 0.88;

/** `between` has the items that part the two numbers. */
function isFraction(base: TextItem, above: TextItem, between: readonly TextItem[], below: TextItem): boolean {
  const [line, top, bottom] = [placeOf(base), placeOf(above), placeOf(below)];
  const drop = (top.baseline - bottom.baseline) / top.size;
  const areSmall = Math.max(top.size, bottom.size) <= MOST_SIZE * line.size;
  if (!areSmall || top.baseline <= line.baseline || drop < LEAST_DROP || drop > MOST_DROP) return false;
  if (between.length > 0) return between.length === 1 && SLASH.test(between[0]?.str ?? '');
  const isCentred = Math.abs(top.start + top.end - bottom.start - bottom.end) / 2 < MOST_OFF_CENTRE * top.size;
  // An exponent and an index touch their letter.
  return (
    isCentred && bottom.baseline < line.baseline && Math.min(top.start, bottom.start) > line.end + LEAST_GAP * top.size
  );
}

/** Writes each as in `3 1/4`. */
export function joinFractions(items: readonly TextItem[]): void {
  const filled = items.flatMap((item, index) => (isBlank(item) ? [] : [{ item, index }]));
  for (const [at, { item: above, index }] of filled.entries()) {
    const base = NUMBER.test(above.str) && filled[at - 1]?.item;
    if (!base) continue;
    const following = filled.slice(at + 1, at + 3);
    const count = following.findIndex(({ item }) => NUMBER.test(item.str));
    const below = following[count];
    const between = following.slice(0, count).map(({ item }) => item);
    if (!below || !isFraction(base, above, between, below.item)) continue;
    // The mass and the number of a nuclide stand right before its symbol.
    if (count === 0 && /^\p{Lu}/u.test(items[below.index + 1]?.str ?? '')) continue;
    const text = `${/\d$/.test(base.str) ? ' ' : ''}${above.str}/${below.item.str}`;
    for (const item of items.slice(index, below.index)) Object.assign(item, { str: '', hasEOL: false });
    // In its line's size, it is not taken for lowered text.
    below.item.transform = [...base.transform.slice(0, 4), ...below.item.transform.slice(4)];
    below.item.str = text;
  }
}

// The lines of one page, as a reader sees them.
import { joinRuns, type Position, type Run } from '../raised-text.js';
import { closeGapsAtAccents, joinAccents, mayHaveGapAtAccent } from './accents.js';
import { joinFractions } from './fractions.js';
import { Edits } from './glyph-edits.js';
import { matchGlyphs } from './glyph-match.js';
import { type Page, readGlyphs } from './glyphs.js';
import { mayBeSmallFigures, positionByOutline, positionsByPlace } from './raised-items.js';
import { restoreHyphens } from './soft-hyphens.js';
import { isBlank, placeOf, type TextItem } from './text-item.js';

/** After a word or a clause, and not after a number, a unit or a variable. */
const BEFORE_NOTE = /(?:\p{L}{3}[)\]]?|[.,;:!?”’"»。、]) ?$/u;
/** Not an element's symbol, as in ¹⁴C. */
const STARTS_WORD = /^(?:\p{Ll}|\p{L}\p{Ll}{2}|\p{Lu}{3}|(?:A|I|\p{Lu}\p{Ll}) \p{L})/u;

/** When a page is drawn to see its glyphs. A file that names U+00AD may have one on any page. */
export type Drawing = 'always' | 'where needed' | 'never';

/** Changes the items' text. */
export async function pageText(page: Page, items: readonly TextItem[], drawing: Drawing): Promise<string> {
  const byOutline = await readWhatGlyphsTell(page, items, drawing);
  joinAccents(items);
  joinFractions(items);
  const lines = linesOf(items).map((line) => runsOf(line, byOutline));
  markNotes(lines);
  return lines.map(joinRuns).join('\n');
}

/** Mends the items' text, and returns those whose outlines are raised or lowered. */
async function readWhatGlyphsTell(
  page: Page,
  items: readonly TextItem[],
  drawing: Drawing,
): Promise<Map<TextItem, Position>> {
  const positions = new Map<TextItem, Position>();
  const figures = items.filter(mayBeSmallFigures);
  // The narrow figures of a table or a map stand apart, and are not worth a second reading.
  const hasFigures =
    figures.length > 0 && items.some((item, at) => goesOn(items[at - 1], item) && mayBeSmallFigures(item));
  if (drawing === 'never' || !(drawing === 'always' || hasFigures || mayHaveGapAtAccent(items))) return positions;
  // A page that cannot be drawn still has its text.
  const glyphs = await readGlyphs(page).catch(() => []);
  const match = matchGlyphs(items, glyphs);
  for (const item of figures) {
    const position = positionByOutline(item, glyphs, match);
    if (position) positions.set(item, position);
  }
  const edits = new Edits();
  restoreHyphens(glyphs, edits);
  closeGapsAtAccents(glyphs, edits);
  edits.apply(items, match);
  return positions;
}

function goesOn(before: TextItem | undefined, item: TextItem): boolean {
  return !!before && !isBlank(before) && Math.abs(placeOf(before).baseline - placeOf(item).baseline) < 0.01;
}

function linesOf(items: readonly TextItem[]): TextItem[][] {
  const lines: TextItem[][] = [[]];
  for (const item of items) {
    if (item.str !== '') lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines;
}

function runsOf(line: readonly TextItem[], byOutline: ReadonlyMap<TextItem, Position>): Run[] {
  const byPlace = positionsByPlace(line);
  const runs: Run[] = [];
  for (const item of line) {
    const position = byPlace.get(item) ?? byOutline.get(item) ?? 'baseline';
    const last = runs.at(-1);
    if (last?.position === position) last.text += item.str;
    else runs.push({ text: item.str, position });
  }
  return runs;
}

/** A raised number is a footnote's mark if it also starts a line of its page. */
function markNotes(lines: readonly Run[][]): void {
  const starts = new Map<string, Run>();
  for (const [first, second] of lines) {
    if (first?.position !== 'superscript' || !second) continue;
    starts.set(first.text, first);
    if (STARTS_WORD.test(second.text)) second.text = ` ${second.text}`;
  }
  for (const runs of starts.size > 0 ? lines : []) {
    for (const [index, run] of runs.entries()) {
      const start = run.position === 'superscript' && starts.get(run.text);
      if (start && BEFORE_NOTE.test(runs[index - 1]?.text.slice(-8) ?? '')) run.position = start.position = 'note';
    }
  }
}

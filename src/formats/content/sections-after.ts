// A template's `main` may hold only the top of a page, and a stray end tag may close it early.
import { type ElementTable, isHeading, KIND } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import { HOLDS, linkShare, SHORTEST_ARTICLE } from './measures.js';
import type { Page } from './page.js';

const NO_CONTENT = HINT.promotion | HINT.comments | HINT.byline | HINT.consent | HINT.hidden | HINT.ariaHidden;
const MOST_LINKED = 0.15;
/** Less than these is more likely what the site says on every page. */
const LEAST_PROSE = 2 * SHORTEST_ARTICLE;
const LEAST_SHARE_OF_MAIN = 0.5;

/** The rows between `main` and the footer that go on with its text: sections, or bare headings and all around them. */
export function sectionsAfter(page: Page, main: number, frames: Uint8Array, free: Int32Array): number[] {
  const { table } = page;
  const after: number[] = [];
  for (let row = table.next(main); row < table.length; row = table.next(row)) {
    if (table.kind(row) === KIND.footer || table.hints(row) & HINT.side) break;
    if (!frames[row] && !(table.hints(row) & NO_CONTENT)) after.push(row);
  }
  const isFlow = after.some((row) => isHeading(table.kind(row)));
  const rows = isFlow ? after : after.filter((row) => isOwnSection(page, row));
  const prose = rows.reduce((sum, row) => sum + (free[row] as number), 0);
  return prose > Math.max(LEAST_PROSE, LEAST_SHARE_OF_MAIN * (free[main] as number)) ? rows : [];
}

/** Testimonials and teasers take turns on a site's pages. */
function isOwnSection({ table, holds }: Page, row: number): boolean {
  const isSection = table.kind(row) === KIND.section || (table.hints(row) & HINT.division) !== 0;
  if (!isSection || ((holds[row] as number) & (HOLDS.heading | HOLDS.quote)) !== HOLDS.heading) return false;
  return linkShare(table, row) < MOST_LINKED && !hasLinkedHeading(table, row);
}

function hasLinkedHeading(table: ElementTable, outer: number): boolean {
  for (let row = outer; row < table.next(outer); row++)
    if (isHeading(table.kind(row)) && table.linkSize(row) > 0) return true;
  return false;
}

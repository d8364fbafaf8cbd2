// A template's `main` may hold only the top of a page, and a stray end tag may close it early.
import { isHeading, KIND } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import { contains, HOLDS, linkShare, SHORTEST_ARTICLE } from './measures.js';
import type { Page } from './page.js';

const NO_CONTENT = HINT.promotion | HINT.comments | HINT.consent | HINT.hidden | HINT.side | HINT.menu;
/** Teasers of other pages have more. */
const MOST_LINKED = 0.15;
/** Beside a longer `main`, they are more likely what the site says on every page. */
const LEAST_SHARE_OF_MAIN = 0.25;

/** The rows after `main` that go on with its text: sections with a heading, and bare headings with what follows them. */
export function sectionsAfter(page: Page, main: number, frames: Uint8Array, free: Int32Array): number[] {
  const { table, holds } = page;
  const rows: number[] = [];
  let [prose, isUnderHeading] = [0, false];
  for (let row = table.next(main); row < table.length; row++) {
    const kind = table.kind(row);
    const isFrame = frames[row] !== 0 || (table.hints(row) & NO_CONTENT) !== 0;
    const isSection = (kind === KIND.section || kind === KIND.article) && (holds[row] as number) & HOLDS.heading;
    const isBeside = contains(table, table.parent(row), main);
    if (isBeside) isUnderHeading = !isFrame && (isUnderHeading || isHeading(kind));
    if (!isFrame && !isSection && !isUnderHeading) continue;
    if (!isFrame && table.size(row) > 0 && linkShare(table, row) < MOST_LINKED) {
      rows.push(row);
      prose += free[row] as number;
    }
    row = table.next(row) - 1;
  }
  return prose > Math.max(SHORTEST_ARTICLE, LEAST_SHARE_OF_MAIN * (free[main] as number)) ? rows : [];
}

// A sidebar inside `main` may hold a page's facts. One that lists a blog's latest posts is the site's.
import { HOLDS, PRICE } from '../measures.js';
import { type Page, textOf } from '../page.js';

const WIDGET = /^<[^>]*\sclass=["']?[^"'>]*widget/i;
const LATEST_POSTS = /^<[^>]*\s(?:class|id)=["']?[^"'>]*(?:recent|latest)[_-]?(?:post|entries|comments)/i;
const LONGEST_START_TAG = 200;
const MOST_ROWS = 200;
const MOST_WRAPPERS = 2;

/** For a row that is named as a sidebar. */
export function isSiteSidebar(page: Page, box: number): boolean {
  const { table, holds, prose } = page;
  // A wrapper of both columns has the name too.
  if (2 * (prose[box] as number) > (prose[0] as number)) return false;
  if (table.links(box) < 3 || (holds[box] as number) & (HOLDS.title | HOLDS.body | HOLDS.code)) return false;
  const hasRow = (name: RegExp, mostRows: number): boolean => {
    for (let row = box + 1; row < Math.min(table.next(box), box + 1 + mostRows); row++)
      if (name.test(table.markupHead(row, LONGEST_START_TAG))) return true;
    return false;
  };
  return hasRow(WIDGET, MOST_WRAPPERS + 1) && hasRow(LATEST_POSTS, MOST_ROWS) && !PRICE.test(textOf(page, box));
}

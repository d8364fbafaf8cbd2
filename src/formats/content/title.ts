import { type ElementTable, isHeading, KIND } from '../html/element-table.js';
import type { HtmlScan } from '../html/scan.js';

const COMPARED_LETTERS = 24;
const MOST_HEADINGS = 10;
const MOST_WRAPPERS = 6;
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

function standsIn(table: ElementTable, row: number, kind: number): boolean {
  for (let outer = row, level = 0; outer > 0 && level <= MOST_WRAPPERS; outer = table.parent(outer), level++)
    if (table.kind(outer) === kind) return true;
  return false;
}

/** The row of the heading that names the page, or 0. The site's name, which ends a title or links home, is none. */
export function titleRowOf({ elements: table, text, title, metas }: HtmlScan): number {
  const names = [title, metas.find(({ name }) => name === 'og:title')?.content ?? ''].map(letters);
  const others: number[] = [];
  for (let row = 1; row < table.length && others.length < MOST_HEADINGS; row++) {
    if (table.kind(row) !== KIND.heading1 || table.size(row) === 0) continue;
    const start = table.textStart(row);
    const own = letters(text.slice(start, Math.min(table.textEnd(row), start + 200)));
    const isLinked = table.linkSize(row) > 0;
    const isLong = own.length >= COMPARED_LETTERS;
    const head = own.slice(0, COMPARED_LETTERS);
    // A post's title may link to the post.
    const mayLeadHome = isLinked && table.links(row) < 2 && !standsIn(table, row, KIND.article);
    if (head !== '' && names.some((name) => (isLong ? name.includes(head) : !mayLeadHome && name.startsWith(head))))
      return row;
    if (!isLinked && !names[0]?.endsWith(own) && !standsIn(table, row, KIND.noscript)) others.push(row);
  }
  const only = others.length === 1 ? (others[0] as number) : 0;
  // Further on in a title stand the names of the section and the site.
  if (only > 0 && !names[0]?.includes(letters(text.slice(table.textStart(only), table.textEnd(only))))) return only;
  for (let row = 1, seen = 0; row < table.length && seen < MOST_HEADINGS; row++) {
    if (!isHeading(table.kind(row)) || table.size(row) === 0 || table.size(row) > 200) continue;
    seen++;
    const own = letters(text.slice(table.textStart(row), table.textEnd(row)));
    if (own.length > 3 && table.linkSize(row) === 0 && names[0]?.startsWith(own) && !standsIn(table, row, KIND.footer))
      return row;
  }
  return only;
}

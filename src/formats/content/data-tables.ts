// Tells a table of data, whose links and names make no frame, from one that lays a page out.
import { KIND } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import { linkedSize } from './measures.js';
import { LONGEST_LABEL, type Page, textOf } from './page.js';

/** A table with more rows holds data. */
export const MOST_LAYOUT_ROWS = 4;
/** A longer row is more likely a layout's. */
export const LONGEST_DATA_ROW = 400;
const LEAST_FACTS = 3;
const MOST_HEADERS = 8;

/** For a row or a cell. A whole table counts only if it lists facts. */
export function isInDataTable(page: Page, row: number): boolean {
  const { table } = page;
  if (table.kind(row) === KIND.table) return !(table.hints(row) & (HINT.menu | HINT.side)) && listsFacts(page, row);
  if (table.kind(row) !== KIND.tableRow && table.kind(row) !== KIND.cell) return false;
  if (table.size(row) >= LONGEST_DATA_ROW || table.links(row) >= 4) return false;
  const rows = table.parent(table.kind(row) === KIND.cell ? table.parent(row) : row);
  let count = 0;
  for (let each = rows + 1; each < table.next(rows) && count <= MOST_LAYOUT_ROWS; each = table.next(each)) count++;
  const isHead = table.kind(rows) === KIND.tableSection && table.next(rows) < table.next(table.parent(rows));
  return count > MOST_LAYOUT_ROWS || isHead || namesColumns(page, rows) || listsFacts(page, rows);
}

/** Whether the first row of a table's body has several cells, all of them headers with no link. */
function namesColumns({ table }: Page, rows: number): boolean {
  const first = rows + 1;
  if (table.kind(first) !== KIND.tableRow || table.links(first) > 0 || table.size(first) >= LONGEST_DATA_ROW)
    return false;
  let count = 0;
  for (let cell = first + 1; cell < table.next(first) && count < MOST_HEADERS; cell = table.next(cell), count++)
    if (table.markupHead(cell, 3).toLowerCase() !== '<th') return false;
  return count > 1;
}

/** Whether several of the first rows of a table, or of its body, have a label and a value. In a menu, every value has links. */
function listsFacts(page: Page, outer: number): boolean {
  const { table } = page;
  const rows = outer + 1 < table.next(outer) && table.kind(outer + 1) === KIND.tableSection ? outer + 1 : outer;
  let facts = 0;
  let hasPlainValue = false;
  for (let row = rows + 1, seen = 0; row < table.next(rows) && seen < 2 * LEAST_FACTS; row = table.next(row), seen++) {
    const label = row + 1;
    if (label === table.next(row) || table.size(label) > LONGEST_LABEL || linkedSize(table, label) > 0) continue;
    if (table.size(row) <= table.size(label) + 1) continue;
    hasPlainValue ||= table.links(row) === 0;
    if (/\p{L}/u.test(textOf(page, label))) facts++;
  }
  return hasPlainValue && facts >= LEAST_FACTS;
}

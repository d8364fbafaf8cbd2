// A tick under Monday and one under Friday are the same text. Only the empty cells tell them apart.
import { type ElementTable, KIND } from '../html/element-table.js';
import type { Kept } from './spans.js';

/** A longer row is more likely a layout's. */
const LONGEST_DATA_ROW = 400;
const ICON = /<(?:img|svg|i)\b/i;
/** How many bytes into a cell an icon is looked for. */
const ICON_REACH = 300;

const skipsColumn = (columns: readonly number[]): boolean => columns.at(-1) !== columns.length - 1;

/** The filled columns of each kept table in which a row skips one. It is empty for most pages. */
export function tableGaps(table: ElementTable, kept: Kept): string {
  let gaps = '';
  for (let row = 1; row < table.length; row++) {
    if (table.kind(row) !== KIND.table || !kept[row]) continue;
    const filled = filledColumns(table, row, kept);
    const rows = filled.some(skipsColumn) ? withoutSpacers(filled) : [];
    if (rows.some(skipsColumn)) gaps += `${rows.join(';')}\n`;
  }
  return gaps;
}

/** For each row that fills any. A cell that is not kept is no column. */
function filledColumns(table: ElementTable, outer: number, kept: Kept): number[][] {
  const rows: number[][] = [];
  for (let row = outer + 1; row < table.next(outer); row++) {
    if (table.kind(row) === KIND.tableSection || table.kind(row) === KIND.form) continue;
    const columns: number[] = [];
    if (table.kind(row) === KIND.tableRow && table.size(row) <= LONGEST_DATA_ROW)
      for (let cell = row + 1, column = 0; cell < table.next(row); cell = table.next(cell)) {
        if (!kept[cell]) continue;
        if (isFilled(table, cell)) columns.push(column);
        column++;
      }
    if (columns.length > 0) rows.push(columns);
    row = table.next(row) - 1;
  }
  return rows;
}

function isFilled(table: ElementTable, cell: number): boolean {
  if (table.size(cell) > 0) return true;
  const start = table.markupStart(cell);
  return ICON.test(table.page.toString('latin1', start, Math.min(table.markupEnd(cell), start + ICON_REACH)));
}

/** Numbers the columns again, without those that no row fills. */
function withoutSpacers(rows: number[][]): number[][] {
  const used = [...new Set(rows.flat())].sort((a, b) => a - b);
  const numbers = new Map(used.map((column, number) => [column, number]));
  return rows.map((columns) => columns.map((column) => numbers.get(column) as number));
}

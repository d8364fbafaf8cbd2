// A tick under Monday and one under Friday are the same text. Only empty cells and icons tell them apart.
import { type ElementTable, KIND } from '../html/element-table.js';
import { LONGEST_DATA_ROW } from './data-tables.js';
import type { Kept } from './spans.js';

const ICON = /<(?:img|svg|i)\b[^>]*(?:>\s*<use\b[^>]*)?/i;
const IMAGE_FILE = /^<img\b[^>]*?\ssrc=["']?(?:[^\s"'>?;]*\/)?([^\s"'>?;]*)/i;
/** The rest of a drawn icon's name may change with each build of the site. */
const VERDICT =
  /(?<=[\s"'#_-])(?:check(?:mark)?|tick|yes|ok|true|cross|times|close|x(?:mark)?|no|false|minus|warning|question)(?=[\s"'_-])/gi;
/** How many bytes into a cell an icon is looked for. */
const ICON_REACH = 300;

const skipsColumn = (columns: readonly number[]): boolean => columns.at(-1) !== columns.length - 1;

/** The filled columns of each kept table in which a row skips one, and what its icons say. Most pages have none. */
export function tableGaps(table: ElementTable, kept: Kept): string {
  let gaps = '';
  for (let row = 1; row < table.length; row++) {
    if (table.kind(row) !== KIND.table || !kept[row]) continue;
    const { filled, icons } = cellsOf(table, row, kept);
    const rows = filled.some(skipsColumn) ? withoutSpacers(filled) : [];
    if (rows.some(skipsColumn)) gaps += `${rows.join(';')}\n`;
    if (icons.some(Boolean)) gaps += `${icons}\n`;
  }
  return gaps;
}

/** `filled` has the columns of each row that fills any. A cell that is not kept is no column. */
function cellsOf(table: ElementTable, outer: number, kept: Kept): { filled: number[][]; icons: string[] } {
  const filled: number[][] = [];
  const icons: string[] = [];
  for (let row = outer + 1; row < table.next(outer); row++) {
    if (table.kind(row) === KIND.tableSection || table.kind(row) === KIND.form) continue;
    const columns: number[] = [];
    if (table.kind(row) === KIND.tableRow && table.size(row) <= LONGEST_DATA_ROW)
      for (let cell = row + 1, column = 0; cell < table.next(row); cell = table.next(cell)) {
        if (!kept[cell]) continue;
        const icon = table.size(cell) > 0 ? undefined : iconIn(table, cell);
        if (icon !== undefined) icons.push(icon);
        if (icon !== undefined || table.size(cell) > 0) columns.push(column);
        column++;
      }
    if (columns.length > 0) filled.push(columns);
    row = table.next(row) - 1;
  }
  return { filled, icons };
}

function iconIn(table: ElementTable, cell: number): string | undefined {
  const icon = ICON.exec(table.markupHead(cell, ICON_REACH))?.[0];
  return icon && (IMAGE_FILE.exec(icon)?.[1] ?? icon.match(VERDICT)?.join('+') ?? '');
}

/** Numbers the columns again, without those that no row fills. */
function withoutSpacers(rows: number[][]): number[][] {
  const used = [...new Set(rows.flat())].sort((a, b) => a - b);
  const numbers = new Map(used.map((column, number) => [column, number]));
  return rows.map((columns) => columns.map((column) => numbers.get(column) as number));
}

// A tick under Monday and one under Friday are the same text. Only empty cells, spans and icons tell them apart.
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

const SPAN = /(?<=\s)(?:col|row)span=["']?(?:[2-9]|[1-9]\d+)\b/gi;
const LONGEST_START_TAG = 200;
const TAG_END = 0x3e;

const skipsColumn = (columns: readonly number[]): boolean => columns.at(-1) !== columns.length - 1;

/** The filled columns of a table in which a row skips one, its spans and what its icons say. Most have none. */
export function tableGaps(table: ElementTable, row: number, kept: Kept): string {
  const { filled, icons, spans } = cellsOf(table, row, kept);
  const rows = filled.some(skipsColumn) ? withoutSpacers(filled) : [];
  return (rows.some(skipsColumn) ? `${rows.join(';')}\n` : '') + (icons.some(Boolean) ? `${icons}\n` : '') + spans;
}

interface Cells {
  /** The columns of each row that fills any. A cell that is not kept is no column. */
  filled: number[][];
  icons: string[];
  spans: string;
}

function cellsOf(table: ElementTable, outer: number, kept: Kept): Cells {
  let spans = '';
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
        // One cell across the table is a heading, however many columns there are.
        if (cell > row + 1 || table.next(cell) < table.next(row))
          for (const span of spansOf(table, cell)) spans += `${filled.length},${column},${span}\n`;
        column++;
      }
    if (columns.length > 0) filled.push(columns);
    row = table.next(row) - 1;
  }
  return { filled, icons, spans };
}

function spansOf(table: ElementTable, cell: number): string[] {
  if (table.page[table.markupStart(cell) + '<td'.length] === TAG_END) return [];
  const [startTag = ''] = table.markupHead(cell, LONGEST_START_TAG).split('>', 1);
  return (
    startTag
      .match(SPAN)
      ?.map((span) => span.toLowerCase().replace(/["']/, ''))
      .sort() ?? []
  );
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

import { type Element, isElement, type Node } from '../tree/element.js';
import { traitsOf } from './class-names.js';
import { codeOf, hasLineNumbers, isListing } from './code.js';

/** Rows of cells, the header row first. A gap is where a cell spans, or where a table has no header. */
export type Grid = (Element | undefined)[][];

/** With wider rows, spans and padding could make the output many times larger than the page. */
const MAX_COLUMNS = 64;

const isRowGroup = ({ tag }: Element): boolean => tag === 'tbody' || tag === 'thead' || tag === 'tfoot';
const isCell = ({ tag }: Element): boolean => tag === 'td' || tag === 'th';

/** The cells of a table of data, or null for one that only arranges the page or a listing. */
export function gridOfTable(table: Element): Grid | null {
  if (/^(?:presentation|none)$/.test(table.attribute('role') ?? '')) return null;
  if (table.listings > 0 && hasLineNumbers(table)) return null;
  const groups = table.elements.filter(isRowGroup);
  const rows = groups.flatMap(({ elements }) => elements.filter(isRow)).map(({ elements }) => elements.filter(isCell));
  const [first] = rows;
  if (!first) return null;
  if (table.listings > 0 && rows.every((cells) => cells.length < 2)) return null;
  const hasHeader = groups[0]?.tag === 'thead' || (first.at(-1)?.tag === 'th' && rows.length > 1);
  if (!hasHeader && (rows.length === 1 || rows.every((cells) => cells.length < 2))) return null;
  const grid = spread(rows);
  return grid && !hasHeader ? [[], ...grid] : grid;
}

/** A table with a head holds data, even where a cell has a minor heading or a table of its own. */
export function isHeadedTable(element: Element): boolean {
  if (element.tag !== 'table' || element.headings + element.tables === 0 || element.listings > 0) return false;
  return element.elements.some(({ tag }) => tag === 'thead') && !element.find(({ tag }) => /^h[1-4]$/.test(tag));
}

const isRow = ({ tag }: Element): boolean => tag === 'tr';

/** A few rows that set listings side by side, which read better in fences than line by line in cells. */
export function arrangesListings(grid: Grid): boolean {
  const isIndented = (element: Element) => isListing(element, traitsOf(element)) && /\n[ \t]/.test(codeOf(element));
  const [header = [], ...rows] = grid.length <= 4 ? grid : [];
  const hasCode = (cells: Grid[number]): boolean => cells.some((cell) => cell?.find(isIndented));
  return rows.some(hasCode) && rows.some(({ length }) => length >= header.length);
}

/** The caption, and whatever else is in no cell, which browsers also show above the table. */
export function outsideCells(part: Element): Node[] {
  return part.children.flatMap((node) => {
    if (!isElement(node)) return node.trim() === '' ? [] : [node];
    return isRowGroup(node) || isRow(node) ? outsideCells(node) : isCell(node) ? [] : [node];
  });
}

/** Javadoc's summaries are a CSS grid: a flat list of cells, of which the first few are headers. */
export function gridOfCells(container: Element): Grid | null {
  const first = container.children.find(isElement);
  if (!first || !traitsOf(first).isHeaderCell) return null;
  const cells = container.elements;
  const columns = cells.findIndex((cell) => !traitsOf(cell).isHeaderCell);
  if (columns < 2 || columns > MAX_COLUMNS || cells.length % columns !== 0) return null;
  if (container.children.some((node) => !isElement(node) && node.trim() !== '')) return null;
  return Array.from({ length: cells.length / columns }, (_, row) => cells.slice(row * columns, (row + 1) * columns));
}

export function markdownOfGrid(grid: Grid, markdownOfCell: (cell: Element) => string): string {
  const columns = grid.reduce((most, cells) => Math.max(most, cells.length), 1);
  let isEmpty = true;
  const [header = '', ...body] = grid.map((cells) => {
    let line = '|';
    for (let column = 0; column < columns; column++) {
      const cell = cells[column];
      const markdown = cell ? markdownOfCell(cell) : '';
      isEmpty &&= markdown === '';
      line += ` ${markdown.includes('|') ? markdown.replaceAll('|', '\\|') : markdown} |`;
    }
    return line;
  });
  return isEmpty ? '' : [header, `|${' --- |'.repeat(columns)}`, ...body].join('\n');
}

/** Puts each cell in its column, given the cells before and above it that span. */
function spread(rows: Element[][]): Grid | null {
  const freeFromRow: number[] = [];
  const grid: Grid = [];
  for (const [row, cells] of rows.entries()) {
    const placed: Grid[number] = [];
    let column = 0;
    for (const cell of cells) {
      while ((freeFromRow[column] ?? 0) > row) column++;
      if (column >= MAX_COLUMNS) return null;
      placed[column] = cell;
      const end = Math.min(column + span(cell, 'colspan'), MAX_COLUMNS);
      for (; column < end; column++) freeFromRow[column] = row + span(cell, 'rowspan');
    }
    if (placed.length > 0) grid.push(placed);
  }
  return grid;
}

function span(cell: Element, name: string): number {
  return Math.max(1, Number.parseInt(cell.attribute(name) ?? '', 10) || 1);
}

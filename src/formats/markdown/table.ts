import type { Element } from '../dom/parse.js';
import { attribute, childElements, hasClass } from './elements.js';

/** Rows of cells, the header row first. A gap is where a cell spans, or where a table has no header. */
export type Grid = (Element | undefined)[][];

/** With wider rows, spans and padding could make the output many times larger than the page. */
const MAX_COLUMNS = 64;

/** The cells of a table of data, or null for one that only arranges the page. */
export function gridOfTable(table: Element): Grid | null {
  if (/^(?:presentation|none)$/.test(attribute(table, 'role') ?? '')) return null;
  const groups = childElements(table).filter(({ tagName }) => tagName !== 'caption' && tagName !== 'colgroup');
  const rows = groups.flatMap(childElements).map(childElements);
  const [first] = rows;
  if (!first) return null;
  const hasHeader = groups[0]?.tagName === 'thead' || (first.at(-1)?.tagName === 'th' && rows.length > 1);
  if (!hasHeader && (rows.length === 1 || rows.every((cells) => cells.length < 2))) return null;
  const grid = spread(rows);
  return grid && !hasHeader ? [[], ...grid] : grid;
}

/** Javadoc's summaries are a CSS grid: a flat list of cells, of which the first few are headers. */
export function gridOfCells(container: Element): Grid | null {
  const first = container.childNodes.find((node) => 'tagName' in node);
  if (!first || !hasClass(first as Element, 'table-header')) return null;
  const cells = childElements(container);
  const columns = cells.findIndex((cell) => !hasClass(cell, 'table-header'));
  if (columns < 2 || columns > MAX_COLUMNS || cells.length % columns !== 0) return null;
  return Array.from({ length: cells.length / columns }, (_, row) => cells.slice(row * columns, (row + 1) * columns));
}

export function markdownOfGrid(grid: Grid, markdownOfCell: (cell: Element) => string): string {
  const rows = grid.map((cells) => Array.from(cells, (cell) => (cell ? markdownOfCell(cell) : '')));
  if (rows.every((cells) => cells.every((cell) => cell === ''))) return '';
  const columns = rows.reduce((most, cells) => Math.max(most, cells.length), 1);
  const line = (cells: string[]): string =>
    `| ${Array.from({ length: columns }, (_, column) => cells[column]?.replaceAll('|', '\\|') ?? '').join(' | ')} |`;
  const [header = '', ...body] = rows.map(line);
  return [header, `|${' --- |'.repeat(columns)}`, ...body].join('\n');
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
  return Math.max(1, Number.parseInt(attribute(cell, name) ?? '', 10) || 1);
}
